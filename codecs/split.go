package codecs

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// A training set stacks many variables in one array, each with its own unit, lattice and holes. This file cuts such a
// block into parts where its variables end.

// minLayer is the fewest values in a plane or row that may start a part. Each part costs some hundred bytes.
const minLayer = 1 << 13

// layers returns how many planes a block has or, where it has one, how many rows. Parts are made of whole layers.
func layers(shape *field.Field) int {
	if shape.Planes > 1 {
		return shape.Planes
	}
	return shape.Rows
}

// partAxes returns the axes of a part that has that many of a block's layers.
func partAxes(shape *field.Field, count int, axes *[3]int) []int {
	*axes = [3]int{count, shape.Rows, shape.Cols}
	if shape.Planes == 1 {
		axes[1] = 1
	}
	return axes[:]
}

// layerPoints is how many places of each layer are compared.
const layerPoints = 48

// layerSample is what the same places show in one layer.
type layerSample struct {
	rises     [layerPoints]int8 // the sign of the step from the left
	low, high float64           // the range of most finite values
}

func sampleLayer[W element.Word](words []W, t element.Type) (s layerSample) {
	values := make([]float64, 0, layerPoints)
	for k := range layerPoints {
		i := 1 + ints.Spread(k, layerPoints, 1, len(words)-1)
		value := loggrid.Float(uint64(words[i]), t)
		left := loggrid.Float(uint64(words[i-1]), t)
		if value > left {
			s.rises[k] = 1
		} else if value < left {
			s.rises[k] = -1
		}
		if math.Abs(value) < math.MaxFloat64 {
			values = append(values, value)
		}
	}
	if len(values) > 0 {
		slices.Sort(values)
		s.low = values[len(values)/8]
		s.high = values[len(values)-1-len(values)/8]
	}
	return s
}

// isOtherVariable reports whether two layers differ in range and do not rise and fall together. Levels of one variable
// may differ in range too, but each helps to predict the next.
func (s *layerSample) isOtherVariable(before *layerSample) bool {
	const rangeRatio = 8
	width, widthBefore := s.high-s.low, before.high-before.low
	if width == 0 || widthBefore == 0 {
		return false // A layer that is mostly one value, such as the holes of the deep sea, says nothing.
	}
	isApart := s.low > before.high || s.high < before.low
	if !isApart && max(width, widthBefore) < rangeRatio*min(width, widthBefore) {
		return false
	}
	together, compared := 0, 0
	for k, rise := range s.rises {
		product := int(rise * before.rises[k])
		together += product
		compared += product * product
	}
	// Rising together at two places in three is beyond chance.
	return 3*together < compared
}

// findParts returns how many layers each part has.
func (e *encoder[F, W]) findParts(words []W, t element.Type, shape *field.Field) []int {
	count := layers(shape)
	size := len(words) / count
	e.parts = append(e.parts[:0], count)
	if !t.IsFloat() || count == 1 || size < minLayer {
		return e.parts
	}
	e.parts[0] = 1
	before := sampleLayer(words[:size], t)
	for layer := 1; layer < count; layer++ {
		sample := sampleLayer(words[layer*size:][:size], t)
		if sample.isOtherVariable(&before) {
			e.parts = append(e.parts, 0)
		}
		e.parts[len(e.parts)-1]++
		before = sample
	}
	return e.parts
}

// appendParts appends a block whole, or in parts where it has several variables.
func (e *encoder[F, W]) appendParts(dst []byte, a Array, o Options) []byte {
	shape := stack(a.Shape)
	parts := e.findParts(element.View[W](a.Data), a.Type, &shape)
	if len(parts) == 1 {
		return e.appendCopiedOrPlain(dst, a, o)
	}
	dst = append(dst, bySplitting)
	layerBytes := len(a.Data) / layers(&shape)
	data := a.Data
	for _, count := range parts {
		part := Array{a.Type, partAxes(&shape, count, &e.partAxes), data[:count*layerBytes]}
		e.part = e.appendCopiedOrPlain(e.part[:0], part, o)
		dst = wire.AppendCount(dst, count)
		dst = wire.AppendSection(dst, e.part)
		data = data[len(part.Data):]
	}
	return dst
}

// readPart reads the next part of a block that has that many layers left.
func readPart(r *wire.Reader, left int) (count int, payload []byte, err error) {
	count = r.Count(left)
	if count == 0 {
		r.Fail("a part is empty")
	}
	return count, r.Section(), r.Err()
}

// decodeParts undoes appendParts.
func (d *decoder[F, W]) decodeParts(a Array, src []byte) error {
	r := wire.NewReader(src)
	if r.Byte() != bySplitting {
		return d.decodeCopiedOrPlain(a, src)
	}
	shape := stack(a.Shape)
	layerBytes := len(a.Data) / layers(&shape)
	for data := a.Data; len(data) > 0; {
		count, payload, err := readPart(&r, len(data)/layerBytes)
		if err != nil {
			return err
		}
		size := count * layerBytes
		part := Array{a.Type, partAxes(&shape, count, &d.partAxes), data[:size:size]}
		if err := d.decodeCopiedOrPlain(part, payload); err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}
