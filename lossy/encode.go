package lossy

import (
	"encoding/binary"
	"fmt"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/coding/patches"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/pool"
	"github.com/gridpress/gridpress/lossy/internal/pyramid"
)

// Encoder codes blocks one after another, and keeps its buffers between them.
type Encoder struct {
	source
	options     codecs.Options
	fixed       bool // the grid must follow from the requirement alone
	powersOfTwo bool // and its steps must be powers of two
	byLevel     []level
	own         Survey // of the block
	field       Survey // of the block without fills
	fills       []float64
	rules       judge
	limits      limits

	// What the family at hand has made.
	y       []byte
	use     float64 // the share of what limits it
	patches []patch
	list    patches.List
	holes   holes
	ladder  ladder
	logGrid loggrid.Grid
	counts  []byte // of the scaled grid's steps
	pyramid pyramid.Encoder
	scaling scaling
	payload []byte

	exact []byte // the exact payload
	best  struct {
		setting    setting
		use        float64
		y, payload []byte
	}
}

var idleEncoders pool.Of[Encoder]

// NewEncoder returns an encoder, which the caller should release.
func NewEncoder() *Encoder { return idleEncoders.Get() }

// Release lets later calls use e's buffers.
func (e *Encoder) Release() {
	e.Variable, e.chunk, e.padding = nil, Chunk{}, nil
	if cap(e.y) > 8*codecs.MaxValues { // Quantize takes arrays of any size
		e.y = nil
	}
	idleEncoders.Put(e)
}

// AppendBlock appends the smallest payload that it finds to meet v's requirement, for a valid little-endian chunk of
// at most codecs.MaxValues. That is the exact one, or shorter by more than the requirement takes to store.
// A plan that is not empty replaces the search.
// It also returns what the payload decodes to, which lasts until e's next call, and the plan that was followed.
func (e *Encoder) AppendBlock(dst []byte, v *Variable, c Chunk, plan Plan, options codecs.Options) (out, decoded []byte, followed Plan, err error) {
	e.options, e.fixed, e.powersOfTwo = options, false, false
	e.best.setting, e.best.use, e.best.payload = setting{}, 0, e.best.payload[:0]
	lossy := e.begin(v, c)
	e.exact = codecs.Append(e.exact[:0], e.array(c.Data), options)
	switch {
	case plan != "":
		if err := e.follow(plan, lossy); err != nil {
			return dst, nil, "", err
		}
	case lossy:
		e.searchAll()
	}
	if e.best.setting.family == nil || !e.gains() {
		return append(dst, e.exact...), c.Data, Exact, nil
	}
	return append(dst, e.best.payload...), e.best.y, e.best.setting.plan(), nil
}

// leastGain is the share of the exact size that a loss must save.
const leastGain = 0.01

// gains reports whether the best lossy payload is worth it, with the requirement that the stream must then store.
func (e *Encoder) gains() bool {
	return float64(len(e.best.payload)+len(e.Require.String())+binary.MaxVarintLen16) < (1-leastGain)*float64(len(e.exact))
}

// begin learns what it needs of a chunk, and reports whether any of it may change.
func (e *Encoder) begin(v *Variable, c Chunk) bool {
	e.encoding = true
	e.open(v, c)
	if v.Require.Lossless() {
		return false
	}
	e.byLevel, e.own = e.surveyLevels(e.byLevel, v.Require.guarded())
	if e.own.Count == 0 {
		return false
	}
	e.rules = e.judge(e.whole(e.own))
	if e.findFills(); e.field.Count == 0 {
		return false
	}
	e.limits = e.findLimits()
	e.holes.known = false
	return true
}

// follow makes the best result that of a plan, which must pass the same checks.
func (e *Encoder) follow(plan Plan, lossy bool) error {
	s, err := plan.setting(e.levels)
	if err != nil || s.family == nil {
		return err
	}
	if lossy && s.step <= s.family.widest(e) && e.try(s).passed() {
		e.offer(s)
		return nil
	}
	return fmt.Errorf("the plan %q does not meet %v on this data: it was made for another", plan, e.Require)
}

// offer codes what was last tried, and keeps it if it is the smallest so far.
func (e *Encoder) offer(s setting) {
	if s.family.appendBase == nil {
		e.payload = codecs.Append(e.payload[:0], e.array(e.y), e.options)
	} else {
		e.payload = e.appendPayload(e.payload[:0], s.family)
	}
	if e.best.setting.family == nil || len(e.payload) < len(e.best.payload) {
		e.best.setting, e.best.use = s, e.use
		e.best.y, e.y, e.best.payload, e.payload = e.y, e.best.y, e.payload, e.best.payload
	}
}

// array returns data as a block with the chunk's shape and stored type.
func (e *Encoder) array(data []byte) codecs.Array {
	return codecs.Array{Type: e.storedType, Shape: e.chunk.Shape, Data: data}
}

func (e *Encoder) shape() pyramid.Shape { return shapeOf(e.chunk.Shape) }

func shapeOf(shape []int) pyramid.Shape {
	planes, rows, cols := stacked(shape)
	return pyramid.Shape{Planes: planes, Rows: rows, Cols: cols}
}

// precision returns the significant bits of a floating-point type.
func precision(t element.Type) int {
	if t == element.Float32 {
		return 24
	}
	return 53
}
