package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/copies"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// recurrence is how often values come again within a short stretch of a block, in percent of its values.
type recurrence struct {
	values  int // how many the block has
	regular int // at a distance that follows from an earlier one
	any     int // at any distance, apart from runs of one value
}

const (
	// recurrenceWindow is how many neighbouring values are looked at together. Cells that share corners lie this near.
	recurrenceWindow = 256
	// minCopied is the size of the smallest block in which copies are looked for.
	minCopied = 4 * recurrenceWindow
)

// probeRecurrence looks at a few windows of words whose last axis has that length.
func probeRecurrence[W element.Word](c *copies.Coder[W], words []W, cols int) (r recurrence) {
	const windows = 3
	r.values = len(words)
	if len(words) < minCopied {
		return r
	}
	for k := range windows {
		start := ints.Spread(k, windows, recurrenceWindow, len(words))
		counts := c.Find(words[start:][:recurrenceWindow], cols)
		r.regular += counts.Regular
		r.any += counts.Regular + counts.Irregular
		// Two corners of a cell are often equal, which is part of the pattern.
		if cols <= copies.MaxPeriod && counts.Runs <= recurrenceWindow*3/4 {
			r.regular += counts.Runs
			r.any += counts.Runs
		}
	}
	r.regular = 100 * r.regular / (windows * recurrenceWindow)
	r.any = 100 * r.any / (windows * recurrenceWindow)
	return r
}

// isPattern reports whether so many values repeat in a pattern that copies are sure to win.
func (r recurrence) isPattern() bool { return r.regular >= 35 && 4*r.regular >= 3*r.any }

// beyondChance reports whether more values come again than would by chance in a field of that many bits a value.
func (r recurrence) beyondChance(bitsPerValue int) bool {
	const leastPercent = 12
	// A value has half a window before it on average, and equals each of those once in 2^bits times.
	byChance := 100 * recurrenceWindow / 2 >> bitsPerValue
	// Chance repeats are at irregular distances, save for one in many.
	isRegular := r.regular*bitsPerValue >= 2*r.any || 2*r.regular >= r.any
	return r.any >= leastPercent && (r.any >= byChance*3/2 || isRegular)
}

// appendCopiedOrPlain appends a block as copies and literals where that is shorter, and otherwise as it is.
func (e *encoder[F, W]) appendCopiedOrPlain(dst []byte, a Array, o Options) []byte {
	words := element.View[W](a.Data)
	shape := stack(a.Shape)
	e.options = o
	// A reference would take as many bits as a narrow value itself.
	if !e.mayTryMethods() || a.Type.Size() < 4 || isConstant(a) {
		return e.appendPlain(dst, a, o)
	}
	start := len(dst)
	found := probeRecurrence(&e.probe, words, shape.Cols)
	// Only the corners of cells are sure enough for the plain block not to be tried.
	isSure := found.isPattern() && shape.Cols <= copies.MaxPeriod
	if !isSure || o.Level == Max {
		if o.Level != Max {
			e.recurrence = found
		}
		dst = e.appendPlain(dst, a, o)
		e.recurrence = recurrence{}
		if !isSure && !copiesMayBeat(e.outcome, found, a.Type) {
			return dst
		}
	}
	middle := len(dst)
	e.copies.Find(words, shape.Cols)
	dst = e.copies.Append(append(dst, byCopies), o.Level.Effort())
	literals, axes := e.arrangeLiterals(&shape)
	dst = wire.AppendCount(dst, axes[0])
	dst = wire.AppendCount(dst, axes[1])
	dst = e.appendPlain(dst, Array{a.Type, axes[:], element.AsBytes(literals)}, o)
	return wire.Shorter(dst, start, middle)
}

// copiesFollow reports whether a block that takes size bytes as it is will be tried as copies, with good hope.
func (e *encoder[F, W]) copiesFollow(size int) bool {
	return e.recurrence.isPattern() && copiesMayBeat(e.outcomeOf(size), e.recurrence, e.t)
}

// copiesMayBeat reports whether copies are worth trying on values of that type, which had that outcome as they are.
func copiesMayBeat(plain outcome, found recurrence, t element.Type) bool {
	const (
		// Where float64 values are few but take roughBits each, they repeat by a mesh's symmetry.
		roughBits = 4
		// Twins far apart are no chance where values take dearBits each.
		dearBits, leastTwins = 22, 4
	)
	n := found.values
	bitsPerValue := 8 * plain.size / n
	switch {
	case 16*plain.size < n || plain.mostlyHoles:
		return false // Each point would get a symbol, which flat parts and holes do not need.
	case plain.method == byDictionary && t == element.Float64 && bitsPerValue >= roughBits:
		return true
	case bitsPerValue >= dearBits && plain.twins >= leastTwins:
		return true
	}
	return found.beyondChance(bitsPerValue)
}

// arrangeLiterals returns the literals, and their shape as rows and columns. Where the block has the corners of a
// grid's cells, the literals are the grid's nodes, in rows as long as the cells' or one longer.
func (e *encoder[F, W]) arrangeLiterals(shape *field.Field) (literals []W, axes *[2]int) {
	literals = e.copies.Literals
	cols := findRowLength(literals, []int{shape.Rows, shape.Rows + 1, shape.Cols, shape.Cols / 2})
	rows := (len(literals) + cols - 1) / cols
	if rows*cols > shape.Len() {
		rows, cols = 1, len(literals)
	}
	// The last row is filled up with the last literal, which costs next to nothing.
	count := len(literals)
	literals = literals[:rows*cols]
	ints.Fill(literals[count:], literals[count-1])
	e.literalAxes = [2]int{rows, cols}
	return literals, &e.literalAxes
}

// readLiteralAxes reads the shape of the literals of a block of n values.
func readLiteralAxes(r *wire.Reader, n int) (axes [2]int) {
	axes[0] = r.Count(n)
	axes[1] = r.Count(n / max(axes[0], 1))
	if axes[0]*axes[1] == 0 {
		r.Fail("a block of copies has no literals")
	}
	return axes
}

// decodeCopiedOrPlain undoes appendCopiedOrPlain.
func (d *decoder[F, W]) decodeCopiedOrPlain(a Array, src []byte) error {
	r := wire.NewReader(src)
	if r.Byte() != byCopies {
		return d.decodePlain(a, src)
	}
	words := element.View[W](a.Data)
	if err := d.copies.Read(&r, len(words)); err != nil {
		return err
	}
	d.literalAxes = readLiteralAxes(&r, len(words))
	if r.Err() != nil {
		return r.Err()
	}
	d.literals = element.Resize(d.literals, d.literalAxes[0]*d.literalAxes[1])
	if err := d.decodePlain(Array{a.Type, d.literalAxes[:], element.AsBytes(d.literals)}, r.Rest()); err != nil {
		return err
	}
	return d.copies.Restore(words, d.literals)
}

// describeCopied describes the literals of a block of n values, and names the method copies.
func describeCopied(t element.Type, n int, r *wire.Reader) (Description, error) {
	r.Uvarint()
	r.Section() // These two are the symbols.
	axes := readLiteralAxes(r, n)
	if r.Err() != nil {
		return Description{}, r.Err()
	}
	d, err := describePlain(t, axes[:], r.Rest())
	d.Method = "copies"
	return d, err
}
