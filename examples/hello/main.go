// Command hello arms a timeout and cancels it.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/wheel/wheel"
	"github.com/wheel/wheel/hierarchical"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	timer, err := hierarchical.New(wheel.Config{}) // make one, and share it
	if err != nil {
		return err
	}
	defer timer.Stop()

	timeout, err := timer.AfterFunc(30*time.Second, func() { fmt.Println("no reply") })
	if err != nil {
		return err
	}
	fmt.Println("cancelled:", timeout.Cancel()) // the reply came in time
	return nil
}
