package families

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// leaveRoomForUnpacking tightens the requirement by what a reader's rounding may add to an error, when it applies
// scale_factor and add_offset. That depends on the size of the values, so it cannot be done before they are seen.
func (b *Block) leaveRoomForUnpacking(whole check.Statistics) {
	if b.UnpackingEpsilon == 0 {
		return
	}
	// The original and the decoded value are each rounded three times: on conversion, on scaling and on adding.
	room := float64(b.UnpackingEpsilon * (float64(3*whole.MaxAbs()) + math.Abs(b.Zero)))
	tightened := b.Require.Map(func(t requirement.Term) requirement.Term {
		switch t.Kind {
		case requirement.Absolute, requirement.MeanAbsolute, requirement.Bias, requirement.Gradient:
			t.Value -= room
		case requirement.RangeRelative, requirement.MeanRangeRelative:
			t.Value -= (1 + t.Value) * room / max(room, whole.Range())
		case requirement.Relative, requirement.MeanRelative:
			// The rounding at x is at most this share of the distance from x to zero.
			t.Value -= float64((1 + t.Value) * b.UnpackingEpsilon * (3 + 4*math.Abs(b.Zero)/whole.Least))
		case requirement.Quadratic:
			// Near its limits the bound falls below the room, so they move inwards until it is twice that.
			inset := room + room*(t.High-t.Low)/max(room, t.Value)
			t.Low = min(t.Low+inset, t.High)
			t.High = max(t.High-inset, t.Low)
			t.Value -= 2 * room
		default:
			return t
		}
		if !(t.Value > 0) { // An overflow may have made it NaN.
			t.Value = 0
		}
		return t
	})
	b.require(tightened)
}
