package predict

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// groupCells is about how many cells share weights. Fewer follow the weather better, but cost bytes and fits.
const groupCells = 1 << 14

// Sink is an entropy encoder. It takes one zig-zagged residual for each point.
type Sink interface {
	// Reset starts a block.
	Reset(layout history.Layout)
	// Next returns room for the next n residuals, with a vector to spare behind it. The caller fills it before it
	// calls again, with 0 for each point that the layout's flags skip.
	Next(n int) []uint32
	// Append appends the coded block, once all its residuals are added.
	Append(dst []byte) []byte
}

// Encoder keeps the buffers that encoding needs.
type Encoder struct {
	grid
	fitter
	spans  []span
	values []uint32 // a group's rows, padded, behind the row above them
	sums   []uint32
	groups []weights // each group's
	side   varbits.Writer
}

// tile is how many cells are filtered at once.
const tile = 1024

// span is some rows of one plane, which count from 1.
type span struct{ plane, row, rows int }

// Hints tell the encoder what its caller has found out about a field.
type Hints struct {
	Typical uint32 // a guess at the mean zig-zagged residual
	ByPlane bool   // as in a [history.Layout]
	Stacked bool   // use the stacked form
}

// Append appends f. Its values have at most ValueBits bits, and its holes are filled by [ints.FillHoles] or, for the
// stacked form, by [FillStackedHoles].
func (e *Encoder) Append(dst []byte, f *field.Field, coder Sink, hints Hints) []byte {
	cells := groupCells
	if f.Lag > 0 {
		cells /= 2 // Neighbouring planes are other levels, which differ more than steps in time do.
	}
	e.model = model{groupRows: max(1, cells/f.Cols), stacked: hints.Stacked}
	if e.stacked {
		e.groupRows = max(e.groupRows, f.Rows) // A lane keeps its weights for a whole plane.
	}
	parts := f.Rows / e.groupRows
	if parts > 0 {
		e.groupRows = (f.Rows + parts - 1) / parts
	}
	if f.Planes > 1 {
		e.lags = [2]int{1, f.Lag}
	}
	e.grid.reset(f, max(1, e.groupRows/f.Rows), e.groupRows)
	e.gradients = newRing(&e.grid, e.gradients)
	e.sums = element.Resize(e.sums, tile+slack)
	e.groups = e.groups[:0]
	e.fitter.reset(hints.Typical)
	coder.Reset(history.Layout{
		Count: e.cells(), Row: e.stride, Plane: e.planeCells, Flags: &e.grid,
		Typical: hints.Typical, ByPlane: hints.ByPlane,
	})
	for plane := range f.Planes {
		for row := 1; row <= f.Rows; row += e.rowsLeft(row) {
			if e.startsGroup(plane, row) {
				e.encodeGroup(coder)
			}
			e.spans = append(e.spans, span{plane, row, e.rowsLeft(row)})
		}
	}
	e.encodeGroup(coder)
	e.dropUnusedLags()
	e.writeWeights()
	for _, n := range [...]int{e.lags[0], e.lags[1], e.groupRows} {
		dst = wire.AppendCount(dst, n)
	}
	return coder.Append(wire.AppendSection(dst, e.side.Bytes()))
}

// dropUnusedLags takes out the last earlier planes where no group gave them a weight, so that a decoder need not keep
// their gradients. Stacks always have the plane before.
func (e *Encoder) dropUnusedLags() {
	for lag := len(e.lags) - 1; lag > 0 || lag == 0 && !e.stacked; lag-- {
		const lagWeights = 2 * len(farTaps)
		first := 2*len(nearTaps) + lag*lagWeights
		for i := range e.groups {
			if [lagWeights]int32(e.groups[i][first:]) != [lagWeights]int32{} {
				return
			}
		}
		e.lags[lag] = 0
	}
}

func (e *Encoder) writeWeights() {
	e.side.Reset()
	previous := &lorenzoWeights
	for i := range e.groups {
		e.groups[i].write(&e.side, previous, e.weightCount())
		previous = &e.groups[i]
	}
}

// encodeGroup fits weights to the waiting spans, and gives their residuals to coder.
func (e *Encoder) encodeGroup(coder Sink) {
	if len(e.spans) == 0 {
		return
	}
	size := (e.spans[0].rows + 1) * e.stride
	e.values = element.Resize(e.values, len(e.spans)*size+slack)
	for i, s := range e.spans {
		makeRoom(&e.grid, e.gradients, s.row, s.rows)
		e.pad(e.values[i*size:], s)
		e.setGradients(s.plane, s.row, s.rows, e.values[i*size:])
	}
	if slices.ContainsFunc(e.spans, e.hasValues) {
		e.fit(&e.grid, e.spans)
	}
	e.groups = append(e.groups, e.weights)
	for i, s := range e.spans {
		e.setTaps(s.plane, &e.weights, i == 0)
		e.encodeSpan(coder, s, e.values[i*size:])
	}
	e.spans = e.spans[:0]
}

// pad copies a span's values, and the row above. Above a plane stands a row of the plane before, or zeros.
func (e *Encoder) pad(out []uint32, s span) {
	values := ints.Unsigned(e.Values)
	first := s.plane*e.Rows + s.row - 1
	above := first - 1
	if e.stacked && s.row == 1 {
		above = first - e.Rows
	}
	if above < 0 {
		clear(out[:e.Cols])
	} else {
		copy(out[:e.Cols], values[above*e.Cols:])
	}
	ints.CopyRows(out[e.stride:], values[first*e.Cols:], e.stride, e.Cols, e.Cols, s.rows)
}

func (e *Encoder) encodeSpan(coder Sink, s span, values []uint32) {
	if s.row == 1 {
		clear(coder.Next(e.stride))
	}
	at := e.gradientAt(s.plane, s.row)
	flags := e.flagsOf(s)
	hasValues := e.hasValues(s)
	for done, count := 0, s.rows*e.stride; done < count; done += tile {
		n := min(tile, count-done)
		if !hasValues {
			clear(coder.Next(n))
			continue
		}
		e.filter(e.sums, n, at+done, e.reaching())
		residuals(coder.Next(n), e.sums, values[done:], values[done+e.stride-1:], flags[done:])
	}
}

// residuals turns sums into zig-zagged residuals. here starts one cell to the left. All have slack.
func residuals(out, sums, above, here []uint32, flags []byte) {
	n := simd.Whole(simd.RoundUp(len(out)))
	if n > 0 {
		residualsVector(out[:n], sums[:n], above[:n], here[:n+1], flags[:n])
		return
	}
	for i, sum := range sums[:len(out)] {
		guess := here[i] + sum>>fractionBits
		if flags[i]&noLeft != 0 {
			guess = above[i]
		}
		out[i] = 0
		if flags[i] != hole {
			out[i] = ints.Zigzag(uint32(int32(here[i+1]-guess) << fractionBits >> fractionBits))
		}
	}
}
