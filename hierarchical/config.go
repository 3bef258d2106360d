package hierarchical

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/wheel/wheel"
	"github.com/wheel/wheel/internal/config"
	"github.com/wheel/wheel/internal/ticks"
)

const (
	defaultTick  = time.Millisecond
	defaultSlots = 256
	defaultReach = 4 * time.Hour

	// maxBucketShift lets an Entry tell the ticks of a bucket apart.
	maxBucketShift = 32
)

// resolve checks cfg and sets its Tick, Slots and Levels.
func resolve(cfg wheel.Config) (wheel.Config, error) {
	if cfg.Slots == 1 {
		cfg.Slots = 2 // at a ratio of 1, no level would reach past the one below
	}
	cfg, err := config.Resolve(cfg, defaultTick, defaultSlots)
	if err != nil {
		return cfg, err
	}

	bitsPerLevel := int(config.Log2(cfg.Slots))
	fittingBits := bits.Len64(uint64(ticks.Never/cfg.Tick)) - 1
	maxLevels := min(fittingBits/bitsPerLevel, maxBucketShift/bitsPerLevel+1)
	if err := config.InRange("Levels", cfg.Levels, maxLevels); err != nil {
		return cfg, fmt.Errorf("%w with a Tick of %v and %d Slots", err, cfg.Tick, cfg.Slots)
	}

	if cfg.Levels == 0 {
		cfg.Levels = 1
		for cfg.Levels < maxLevels && cfg.Tick<<(bitsPerLevel*cfg.Levels) < defaultReach {
			cfg.Levels++
		}
	}
	return cfg, nil
}
