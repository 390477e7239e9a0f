package extrapolate

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// escape stands for a residual that is too large for an entropy coder, which takes 32 bits.
	escape = math.MinInt32
	// maxDrop is the most low bits that stripes hold.
	maxDrop = 31
)

// signed returns a word as a signed number of its own size.
func signed[W element.Word](word W) int64 {
	unused := 64 - 8*unsafe.Sizeof(word)
	return int64(word) << unused >> unused
}

// Encoder turns words of type W, which may be floats of type F, into residuals for an entropy coder. It keeps its
// buffers from block to block.
type Encoder[F Float, W element.Word] struct {
	wide    []W
	zigzags []uint32
	lows    stripes.Writer
	tile    [stripes.Tile]uint32
	widths  [stripes.Tile]byte
	escapes []byte
}

// Append appends all that a decoder needs besides the zig-zagged residuals, which it returns.
func (e *Encoder[F, W]) Append(
	dst []byte, words []W, t element.Type, shape *field.Field, o Orders,
) (out []byte, zigzags []uint32) {
	e.wide = element.Resize(e.wide, len(words))
	for s := range o.stretches(shape) {
		subtract[F](e.wide, words, element.KeysOf[W](t), s, shape.Cols)
	}
	bias, drop := e.chooseSplit()
	e.zigzags = element.Resize(e.zigzags, len(words))
	e.escapes = e.escapes[:0]
	zigzags = e.zigzags[:len(e.wide)]
	const piece = 256 // Escapes are few and close together, so most pieces have none.
	for start := 0; start < len(zigzags); start += piece {
		e.splitHighs(zigzags[start:min(start+piece, len(zigzags))], e.wide[start:], bias, drop)
	}
	dst = append(dst, byte(o.Up), byte(o.Left), byte(drop))
	dst = binary.AppendVarint(dst, signed(bias))
	dst = wire.AppendSection(dst, e.escapes)
	if drop > 0 {
		dst = e.appendLows(dst, bias, drop)
	}
	return dst, zigzags
}

// splitHighs sets the zig-zag of each residual's high part, and appends those that escape to e.escapes.
func (e *Encoder[F, W]) splitHighs(zigzags []uint32, residuals []W, bias W, drop uint) {
	n := simd.Whole(len(zigzags))
	var tooLarge uint32
	if n > 0 && unsafe.Sizeof(bias) == 4 {
		highsVector4(&tooLarge, zigzags[:n], element.AsBytes(residuals), uint64(bias), uint64(drop))
	} else if n > 0 {
		highsVector8(&tooLarge, zigzags[:n], element.AsBytes(residuals), uint64(bias), uint64(drop))
	}
	if tooLarge != 0 {
		n = 0
	}
	for i := n; i < len(zigzags); i++ {
		high := signed(residuals[i]-bias) >> (drop % 64)
		if high <= escape || high > math.MaxInt32 {
			e.escapes = binary.AppendVarint(e.escapes, high)
			high = escape
		}
		zigzags[i] = ints.Zigzag(uint32(high))
	}
}

// chooseSplit returns the residuals' median, and how many of their low bits are noise that is better stored raw.
func (e *Encoder[F, W]) chooseSplit() (bias W, drop uint) {
	const (
		points = 128
		// A residual keeps this many bits above the raw ones, unless it is among the smallest tenth.
		keptBits = 8
	)
	count := min(points, len(e.wide))
	sample := make([]int64, count, points)
	for k := range sample {
		sample[k] = signed(e.wide[ints.Spread(k, count, 1, len(e.wide))])
	}
	slices.Sort(sample)
	median := sample[count/2]
	var byLength [65]int
	for _, residual := range sample {
		byLength[bits.Len64(ints.Zigzag(uint64(residual-median)))]++
	}
	short := ints.HighestBin(byLength[:], count*9/10)
	long := ints.HighestBin(byLength[:], count/8)
	return W(median), uint(min(max(short-keptBits, long-32, 0), maxDrop))
}

func (e *Encoder[F, W]) appendLows(dst []byte, bias W, drop uint) []byte {
	e.lows.Reset(len(e.wide))
	ints.Fill(e.widths[:], byte(drop))
	for start, end := range stripes.Backward(len(e.wide)) {
		for i, residual := range e.wide[start:end] {
			e.tile[i] = uint32(residual - bias)
		}
		e.lows.Prepend(e.tile[:end-start], e.widths[:], nil, 0)
	}
	return e.lows.Append(dst)
}

// Decoder undoes Encoder. It keeps its buffers from block to block.
type Decoder[F Float, W element.Word] struct {
	orders  Orders
	drop    uint
	bias    W
	escapes wire.Reader
	lows    stripes.Reader
	tile    [stripes.Tile]uint32
	widths  [stripes.Tile]byte
}

// Read reads what Encoder.Append wrote for n values of that type.
func (d *Decoder[F, W]) Read(r *wire.Reader, n int, t element.Type) error {
	d.orders = Orders{Up: r.Count(MaxOrder), Left: r.Count(MaxOrder)}
	d.drop = uint(r.Count(maxDrop))
	d.bias = W(r.Varint())
	d.escapes = wire.NewReader(r.Section())
	if d.orders.Up > 0 && !t.IsFloat() {
		r.Fail("integers are extrapolated as floats")
	}
	if d.drop > 0 {
		d.lows.Reset(r, n)
		ints.Fill(d.widths[:], byte(d.drop))
	}
	return r.Err()
}

// Restore fills words from their residuals, which next gives a tile at a time with the zig-zag undone.
func (d *Decoder[F, W]) Restore(words []W, t element.Type, shape *field.Field, next func(n int) []uint32) error {
	for part := range slices.Chunk(words, stripes.Tile) {
		d.join(part, next(len(part)))
	}
	for s := range d.orders.stretches(shape) {
		restore[F](words, element.KeysOf[W](t), s, shape.Cols)
	}
	err := d.escapes.Err()
	d.escapes = wire.Reader{}
	if d.drop > 0 {
		return cmp.Or(err, d.lows.Finish())
	}
	return err
}

// join sets a tile's misses from their high parts, escapes and low bits.
func (d *Decoder[F, W]) join(misses []W, highs []uint32) {
	highs = highs[:len(misses)]
	unit := W(1) << d.drop
	widen(misses, highs, unit, d.bias)
	// Most escapes are in the first rows.
	for i := 0; i < len(highs) && d.escapes.Len() > 0; i++ {
		if int32(highs[i]) == escape {
			misses[i] = W(d.escapes.Varint())*unit + d.bias
		}
	}
	if d.drop == 0 {
		return
	}
	lows := d.tile[:len(misses)]
	clear(lows)
	d.lows.Add(lows, d.widths[:], nil, 0)
	for i, low := range lows {
		misses[i] += W(low)
	}
}

func widen[W element.Word](misses []W, highs []uint32, unit, bias W) {
	if unsafe.Sizeof(unit) == 4 {
		ints.Narrow(misses, highs, bias, unit)
		return
	}
	for i, high := range highs[:len(misses)] {
		misses[i] = W(int32(high))*unit + bias
	}
}
