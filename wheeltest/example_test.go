package wheeltest_test

import (
	"testing"

	"github.com/wheel/wheel"
	"github.com/wheel/wheel/hashed"
	"github.com/wheel/wheel/wheeltest"
)

// TestTimer needs the *testing.T of a test, so call it from one. Put your own
// constructor in place of hashed.New.
func ExampleTestTimer() {
	testMyTimer := func(t *testing.T) {
		wheeltest.TestTimer(t, func(cfg wheel.Config) (wheel.Timer, error) {
			return hashed.New(cfg)
		})
	}
	_ = testMyTimer // in a _test.go file, this is func TestMyTimer
}
