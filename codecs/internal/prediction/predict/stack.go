package predict

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
)

// A band wastes most of its steps on short rows, while its lanes start and stop. This file decodes small planes in
// stacks instead: each lane takes a whole plane, a row and a few cells behind the lane before. Every tap is then a
// plain load from an earlier step. It needs the stacked form of the predictor, in which a plane's first row does not
// wait for the last row of the plane before (docs/format.md, "Fitted").

const (
	// stackLanes is how many planes decode at once.
	stackLanes = 8
	// maxStackedCells bounds a plane, so that a stack stays near the second-level cache.
	maxStackedCells = 48 << 10
	// stackLead is how many cells more than a row each lane is ahead of the next. The tap one row down needs 1, and
	// the rest keeps it from waiting for a gradient to change lanes.
	stackLead = 5
	// stackChunk is how many steps are transposed at once. They stay in the first-level cache.
	stackChunk = 128
	// ringMargin is how many of the ring's last steps are repeated before its first, so that the kernel need not wrap
	// around for each tap. It is more than stackLead + 1.
	ringMargin = 16
)

// SuitsStacks reports whether a field of that shape decodes faster in the stacked form.
func SuitsStacks(f *field.Field) bool {
	stacks := (f.Planes + stackLanes - 1) / stackLanes
	mostlyFull := 3*f.Planes >= 2*stacks*stackLanes
	return mostlyFull && (f.Rows+1)*(f.Cols+1) <= maxStackedCells && (f.Lag == 0 || f.Lag >= stackLanes)
}

// FillStackedHoles gives each hole the value that the stacked form predicts for it.
func FillStackedHoles(f *field.Field) {
	values := ints.Unsigned(f.Values)
	size := f.Rows * f.Cols
	ints.FillHoles(values[:size], f.Holes[:size], f.Cols)
	for start := size; start < len(values); start += size {
		ints.ReplaceHoles(values[start:][:f.Cols], values[start-size:], f.Holes[start:])
		ints.FillHolesAfter(values[start:][:size], f.Holes[start:][:size], f.Cols)
	}
}

// stackStep is what the lanes leave behind at one step.
type stackStep struct {
	value    [stackLanes]uint32 // shifted up by fractionBits; before the step, the cell
	gradient [stackLanes]uint32 //nolint:unused // Only the kernel reads and writes it.
	shifted  [stackLanes]uint32 // the gradients, each moved to the lane of the next plane
}

// stackWeights has each plane's weights for the near taps and for the plane before.
type stackWeights [len(nearTaps) + len(farTaps)][stackLanes][2]int16

// stack keeps the buffers for decoding in stacks.
type stack struct {
	weights  stackWeights
	history  []stackStep // a margin, and then a ring of the latest steps
	firstRow []uint32    // the values of the first row of the plane before the stack
	before   [stackChunk]uint32
}

// canStack reports whether the kernels can decode the block in stacks.
func (d *Decoder) canStack() bool {
	secondLagIsDone := d.lags[1] == 0 || d.lags[1] >= stackLanes
	isSmall := (d.Rows+1)*(d.Cols+1) <= maxStackedCells
	return simd.Active != simd.Portable && isSmall && d.lags[0] == 1 && secondLagIsDone && d.groupRows >= d.Rows
}

// delay returns how many steps a lane is behind the one before.
func (d *Decoder) delay() int { return d.stride + stackLead }

func (d *Decoder) decodeStacks(coder Source) {
	d.gradients = newRing(&d.grid, d.gradients)
	pitch := simd.RoundUp(d.planeCells + (stackLanes-1)*d.delay())
	d.buffer = element.Resize(d.buffer, stackLanes*pitch+slack)
	d.skewed = element.Resize(d.skewed, stackLanes*pitch+slack)
	d.stack.firstRow = element.Resize(d.stack.firstRow, d.Cols)
	clear(d.stack.firstRow)
	for first := 0; first < d.Planes; first += stackLanes {
		planes := min(stackLanes, d.Planes-first)
		d.prepareStack(coder, first, planes)
		d.runStack(first, planes, pitch)
		for lane := range planes {
			values := d.skewed[lane*(pitch+d.delay()):]
			d.deliver(values[d.stride:], d.stride, d.Rows)
			if d.lags[1] != 0 || lane == stackLanes-1 {
				d.setGradients(first+lane, 1, d.Rows, values)
			}
			copy(d.stack.firstRow, values[d.stride:])
		}
	}
}

// prepareStack reads the residuals and weights of some planes, and applies the taps of the second lag.
func (d *Decoder) prepareStack(coder Source, first, planes int) {
	for lane := range planes {
		cells := d.buffer[lane*d.planeCells:][:d.planeCells]
		coder.Read(cells, fractionBits)
		d.readWeights(first+lane, 1)
		for k := range d.stack.weights {
			d.stack.weights[k][lane] = d.taps[k].weights
		}
		taps := d.reaching()
		if len(taps) > len(d.stack.weights) {
			addTapsVector(cells[d.stride:], d.gradients, d.gradientAt(first+lane, 1), taps[len(d.stack.weights):])
		}
	}
}

// runStack turns the cells of some planes into values. Lane k's are at k times pitch in d.skewed, one for each step.
// A lane outside its plane makes nonsense, which the rows of holes keep from the cells that count.
func (d *Decoder) runStack(first, planes, pitch int) {
	s := &d.stack
	// The ring has the steps that a tap reaches back to, and room for the cells of the next.
	reach := d.delay() + d.stride
	size := max(reach+ringMargin, d.delay()+stackChunk)
	size = (size + stackChunk - 1) / stackChunk * stackChunk
	s.history = element.Resize(s.history, ringMargin+size)
	ring := s.history[ringMargin:]
	clear(ring[size-reach:])
	var before []uint32 // the gradients of the plane before the stack
	if first > 0 {
		before = d.gradients[d.gradientAt(first-1, 0):][:d.planeCells]
		for cell := d.stride; cell < min(d.delay(), len(before)); cell++ {
			ring[size+cell-d.delay()].shifted[0] = before[cell]
		}
	}
	steps := (d.planeCells + (planes-1)*d.delay() + tileSteps - 1) &^ (tileSteps - 1)
	nextLane := 0 // the next to reach its first row
	for step := 0; step < steps; step += stackChunk {
		n := min(stackChunk, steps-step)
		now := step % size
		if now == 0 {
			copy(s.history, ring[size-ringMargin:])
		}
		clear(s.before[copy(s.before[:], before[min(step+d.delay(), len(before)):]):])
		stackCellsVector(ring[now:now+n], d.buffer[step:], d.planeCells-d.delay())
		for done := 0; done < n; {
			end := n
			if nextLane < planes {
				end = min(n, nextLane*d.delay()+d.stride-step)
			}
			stackStepsVector(ring, now+done, s.before[done:end], d.stride, &s.weights)
			if end < n {
				d.startPlane(nextLane, ring, now+end)
				nextLane++
			}
			done = end
		}
		stackValuesVector(d.skewed[step:], ring[now:now+n], pitch)
	}
}

// startPlane gives the row of holes that a lane has just passed the values of the first row of the plane before.
func (d *Decoder) startPlane(lane int, ring []stackStep, now int) {
	s := &d.stack
	for col := 0; col < d.Cols; {
		holes := ring[(now-d.stride+col+len(ring))%len(ring):]
		firstRow := ring[(now-d.delay()+col+len(ring))%len(ring):]
		n := min(d.Cols-col, len(holes), len(firstRow))
		if lane == 0 {
			for i, value := range s.firstRow[col:][:n] {
				holes[i].value[0] = value << fractionBits
			}
		} else {
			for i := range n {
				holes[i].value[lane] = firstRow[i].value[lane-1]
			}
		}
		col += n
	}
	// The row went around the ring's end, so the margin must have the change too.
	if now <= d.stride {
		s.history[ringMargin-1].value = ring[len(ring)-1].value
	}
}
