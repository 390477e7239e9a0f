package predict

import (
	"encoding/binary"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
)

// A cell's flags.
const (
	noLeft = 1 // it has no step from the left, so its guess is the value above
	noUp   = 2 // it has no step from above
	hole   = noLeft | noUp | history.Skip
)

// flagLayout is all that the flags of a field without holes depend on.
type flagLayout struct{ planes, rows, cols, window int }

// Flags returns the flags of n cells from first on, where n is at most g.window.
func (g *grid) Flags(first, n int) []byte {
	if g.Holes == nil {
		first %= g.planeCells
		first -= min(max(first/g.stride-2, 0), g.rowsCut) * g.stride
	}
	return g.flags[first:][:n]
}

// setFlags stores all flags where there are holes. Without holes the flags repeat, so it stores one plane, less the
// rows that no window could tell from the others, and then as much again as a window takes.
func (g *grid) setFlags() {
	if g.Holes != nil {
		g.flagsSuit = flagLayout{}
		g.flags = element.Resize(g.flags, g.cells()+slack)
		g.holes = element.Resize(g.holes, g.planeCells+slack)
		ints.Fill(g.holes, 1)
		for plane := range g.Planes {
			ints.CopyRows(g.holes[g.stride:], g.Holes[plane*g.Rows*g.Cols:], g.stride, g.Cols, g.Cols, g.Rows)
			g.link(g.flags[plane*g.planeCells:][:g.planeCells])
		}
		return
	}
	// Chunks come in long runs of one shape.
	layout := flagLayout{g.Planes, g.Rows, g.Cols, g.window}
	if layout == g.flagsSuit {
		return
	}
	g.flagsSuit = layout
	g.rowsCut = max(g.planeRows-(4+g.window/g.stride), 0)
	plane := (g.planeRows - g.rowsCut) * g.stride
	known := min(3, g.planeRows) * g.stride
	g.flags = element.Resize(g.flags, min(plane+g.window, g.cells())+slack)
	g.holes = element.Resize(g.holes, known+slack)
	ints.Fill(g.holes, 1)
	for row := g.stride; row < known; row += g.stride {
		clear(g.holes[row:][:g.Cols])
	}
	g.link(g.flags[:known])
	ints.Repeat(g.flags[known-g.stride:plane], g.stride)
	ints.Repeat(g.flags, plane)
}

// link sets the flags of a plane's first rows from g.holes.
func (g *grid) link(flags []byte) {
	ints.Fill(flags[:g.stride], hole)
	flags = flags[g.stride:]
	here := g.holes[g.stride-1:]
	n := simd.Whole(len(flags)) &^ 31
	if n > 0 {
		linkVector(flags[:n], g.holes, here)
	}
	const ones = 0x0101010101010101
	isSet := func(holes []byte) uint64 {
		word := binary.LittleEndian.Uint64(holes)
		return (word | (word&(0x7f*ones) + 0x7f*ones)) >> 7 & ones
	}
	// This takes eight cells at a time. What runs over is slack, or is set later.
	for i := n; i < len(flags); i += 8 {
		eight := isSet(here[i+1:i+9])*hole | isSet(here[i:i+8])*noLeft | isSet(g.holes[i:i+8])*noUp
		binary.LittleEndian.PutUint64(flags[i:i+8], eight)
	}
}
