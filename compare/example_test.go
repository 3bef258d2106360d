package compare_test

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/wheel/wheel"
	"github.com/wheel/wheel/compare"
	"github.com/wheel/wheel/compare/report"
	"github.com/wheel/wheel/compare/workload"
	"github.com/wheel/wheel/strategy"
)

// This is the whole main function of a program that measures its own timer, for
// which package time stands in, beside the built-in ones.
func Example() {
	bench := compare.New(compare.FromFuncs("mine", func(wheel.Config) (compare.Funcs[*time.Timer], error) {
		return compare.Funcs[*time.Timer]{AfterFunc: time.AfterFunc, Cancel: (*time.Timer).Stop}, nil
	}))
	plan, err := bench.Compare(compare.Options{}, workload.Load{Name: workload.RPC, Timers: 50_000})
	if err != nil {
		log.Fatal(err)
	}
	results, err := plan.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	if err := results.Write(os.Stdout, report.Table); err != nil {
		log.Fatal(err)
	}
}

// A contender can also be one of the wheels, set up differently.
func ExampleFromTimer() {
	compare.New(compare.FromTimer("inline", func(cfg wheel.Config) (wheel.Timer, error) {
		cfg.Executor = wheel.Inline
		return strategy.Hierarchical.New(cfg)
	}))
}
