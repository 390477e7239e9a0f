package pyramid

import (
	"github.com/gridpress/gridpress/internal/coding/bitcoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// Decoder keeps its buffers from one call to the next. The zero value is ready.
type Decoder struct {
	reconstructor
	coder         coder
	runs, escapes bitcoder.Coder
}

// Decode passes to emit the planes that src holds. They have two columns or more, and the holes that the encoder had.
func (d *Decoder) Decode(shape Shape, holes []uint64, src []byte, emit Rows) error {
	r := wire.NewReader(src)
	d.reset(shape, holes, bitcoder.NewDecoder(r.Section()))
	d.runs, d.escapes = bitcoder.NewDecoder(r.Section()), bitcoder.NewDecoder(r.Section())
	c := &d.coder
	c.stateCount = width << r.Count(maxGroups/2)
	c.group = 0
	c.next = 0
	for i := range c.stateCount {
		c.states[i] = uint32(r.Word(4))
	}
	if r.Err() != nil {
		return r.Err()
	}
	words := r.Len() / 2
	c.words = element.Resize(c.words, words+width)
	copy(element.AsBytes(c.words), r.Rest())
	clear(c.words[words:])

	d.readRun()
	d.codeRoot(nil, 0)
	for k := len(d.splits) - 1; k >= 0; k-- {
		s := &d.splits[k]
		d.strip.step = d.codeStep(0)
		if s.odd.len() >= minFitted {
			interpolation, misses := s.features()
			d.codeWeights(&d.interpolations[s.axis()], weights{}, interpolation)
			d.codeWeights(&d.missPredictions[s.axis()], weights{}, misses)
		}
		d.codeTables(&tableMap{})
		c.tables = d.tables
		for _, table := range c.tables {
			prepareDecoding(int(table))
		}
		d.band(k, d.decodeStrip, emit)
	}
	return nil
}

// runLimit keeps the runs of a damaged stream within an int of any size.
const runLimit = 1 << 30

func (d *Decoder) readRun() { d.coder.skip = int(d.runs.Uint(&d.models.run, 0) % runLimit) }

func (d *Decoder) decodeStrip(s *strip, misses, context *stencil) {
	for i := 0; i < s.n; {
		i = d.coder.decode(s, context, i)
		if d.coder.skip < 0 {
			d.readRun()
		}
		for j := i - width; j < i; j++ {
			if s.residuals[j] == -escape {
				s.residuals[j] = float32(d.escapes.Int(&d.models.escape, 0) % (2 * largestResidual))
				s.sizes[s.at+j] = abs(s.residuals[j]) * s.gain
			}
		}
	}
	restore(s, misses)
}
