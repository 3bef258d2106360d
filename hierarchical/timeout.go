package hierarchical

import (
	"time"

	"github.com/wheel/wheel"
	"github.com/wheel/wheel/internal/engine"
)

// A Timeout is a timeout that lives in a struct of yours, so that arming it
// allocates nothing. Give it to [Timer.Bind] once, and arm it with Reset. A pointer to
// it is a [wheel.Timeout], and is what its task receives. Its methods panic before Bind.
//
// Never copy or overwrite one that is bound. To reuse its struct through a
// [sync.Pool], bind it in the pool's New, and put it back only if it did not expire:
// Cancel returned true, and so did every Reset after the first.
type Timeout struct{ layout engine.WithTask[timerEntry] }

func (t *Timeout) core() *engine.Timeout { return t.layout.Timeout() }

// Reset arms the timeout, or moves it if it is pending.
func (t *Timeout) Reset(delay time.Duration) (wasPending bool, err error) {
	now := engine.ReadClock() // first; see engine.Reading
	return t.core().ResetFrom(now, delay)
}

// ResetAt is Reset for a deadline.
func (t *Timeout) ResetAt(deadline time.Time) (wasPending bool, err error) {
	return t.core().ResetAt(deadline)
}

// Cancel reports whether this call kept the task from running.
func (t *Timeout) Cancel() bool { return t.core().Cancel() }

// IsExpired reports whether the timeout came due. Its task may not have started yet.
func (t *Timeout) IsExpired() bool { return t.core().IsExpired() }

// IsCancelled reports whether Cancel or the timer's Stop ended the timeout.
func (t *Timeout) IsCancelled() bool { return t.core().IsCancelled() }

// Deadline returns the instant last asked for, or the zero time if there is none yet.
func (t *Timeout) Deadline() time.Time { return t.core().Deadline() }

// Task returns what the timeout runs.
func (t *Timeout) Task() wheel.Task { return t.core().Task() }

// Timer returns the timer that the timeout is bound to.
func (t *Timeout) Timer() wheel.Timer { return t.core().Timer() }
