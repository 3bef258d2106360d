package wheel

import "errors"

var (
	// ErrStopped is the result of arming a timeout after [Timer.Stop].
	ErrStopped = errors.New("wheel: the timer is stopped")

	// ErrTooManyPending is the result of arming a timeout when
	// [Config.MaxPending] are pending already.
	ErrTooManyPending = errors.New("wheel: too many pending timeouts (Config.MaxPending)")
)
