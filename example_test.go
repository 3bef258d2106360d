package wheel_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/wheel/wheel"
	"github.com/wheel/wheel/hierarchical"
)

func Example() {
	timer, err := hierarchical.New(wheel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer timer.Stop()

	timeout, _ := timer.AfterFunc(time.Minute, func() { fmt.Println("the request timed out") })
	fmt.Println("answered in time:", timeout.Cancel())

	fired := make(chan string)
	_, _ = timer.AfterFunc(5*time.Millisecond, func() { fired <- "5ms have passed" })
	fmt.Println(<-fired)
	// Output:
	// answered in time: true
	// 5ms have passed
}

// A task is given its own timeout, so it can arm itself again.
func ExampleTaskFunc() {
	timer, err := hierarchical.New(wheel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	attempt := 0
	retry := wheel.TaskFunc(func(timeout wheel.Timeout) {
		attempt++
		fmt.Println("attempt", attempt)
		if attempt == 3 {
			timer.Stop()
			return
		}
		_, _ = timeout.Reset(time.Millisecond << attempt)
	})
	_, _ = timer.NewTimeout(retry, time.Millisecond)
	<-timer.Done()
	// Output:
	// attempt 1
	// attempt 2
	// attempt 3
}

func ExampleConfig_maxPending() {
	timer, err := hierarchical.New(wheel.Config{MaxPending: 1})
	if err != nil {
		log.Fatal(err)
	}
	defer timer.Stop()

	first, _ := timer.AfterFunc(time.Hour, func() {})
	_, err = timer.AfterFunc(time.Hour, func() {})
	fmt.Println("full:", errors.Is(err, wheel.ErrTooManyPending))

	first.Cancel()
	_, err = timer.AfterFunc(time.Hour, func() {})
	fmt.Println("after a cancel:", err)
	// Output:
	// full: true
	// after a cancel: <nil>
}

// Stop returns what never ran, so a program can still run it or save it.
func ExampleTimer_stop() {
	timer, err := hierarchical.New(wheel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	_, _ = timer.AfterFunc(time.Hour, func() { fmt.Println("flushed") })

	for _, timeout := range timer.Stop() {
		timeout.Task().Run(timeout)
	}
	<-timer.Done()
	// Output: flushed
}
