package restore

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// pieceBytes is the size that plain values are cut into. A piece is proved while it is still in the cache.
	pieceBytes = 512 << 10
	// smallestExtent is the size under which bytes cost less in the skeleton than an extent would.
	smallestExtent = 32
	// maxPadding is the most bytes that netCDF-3 puts after a variable in a record.
	maxPadding = 3
)

// The parameter of the Plain recipe.
const (
	sameOrder     = 0
	reversedOrder = 1
)

// makePlain gives the values of one part as they are, or with the bytes of each reversed.
func makePlain(dst []byte, e *Extent, values [][]byte) ([]byte, error) {
	if len(values) != 1 || len(e.Params) != 1 || e.Params[0] > reversedOrder {
		return nil, wire.Damaged("a plain extent has wrong parameters")
	}
	if e.Params[0] == sameOrder {
		return values[0], nil
	}
	dst = element.Resize(dst, len(values[0]))
	e.Parts[0].Variable.Type.Element.Swap(dst, values[0])
	return dst, nil
}

// makeRecords gives records of a netCDF-3 file. Each has one step of every part in turn, big-endian and then padded.
// The parameters are the length of each part's padding, and then all padding in the order of the file.
func makeRecords(dst []byte, e *Extent, values [][]byte) ([]byte, error) {
	records, recordSize, ok := measureRecords(e)
	if !ok {
		return nil, wire.Damaged("an extent of records has wrong parameters")
	}
	if int64(records*recordSize) != e.Size {
		return nil, e.wrongSize(records * recordSize)
	}
	dst = element.Resize(dst, records*recordSize)
	padding := e.Params[len(e.Parts):]
	paddingPerRecord := len(padding) / records
	swapped := ncfile.Borrow(e.valueBytes())
	defer swapped.Return()
	var inRecord, inPadding int // where the part starts in a record, and in a record's padding
	for i, part := range e.Parts {
		bigEndian := swapped.Data[:len(values[i])]
		part.Variable.Type.Element.Swap(bigEndian, values[i])
		stepSize := len(bigEndian) / records
		padSize := int(e.Params[i])
		ncfile.CopyRuns(dst[inRecord:], recordSize, bigEndian, stepSize, stepSize, records)
		ncfile.CopyRuns(dst[inRecord+stepSize:], recordSize, padding[inPadding:], paddingPerRecord, padSize, records)
		inRecord += stepSize + padSize
		inPadding += padSize
	}
	return dst, nil
}

// measureRecords reports false unless all parts have the same number of steps, and the parameters fit them.
func measureRecords(e *Extent) (records, recordSize int, ok bool) {
	if len(e.Params) < len(e.Parts) || len(e.Parts[0].Box.Count) == 0 {
		return 0, 0, false
	}
	records = e.Parts[0].Box.Count[0]
	paddingPerRecord := 0
	for i, part := range e.Parts {
		if len(part.Box.Count) == 0 || part.Box.Count[0] != records {
			return 0, 0, false
		}
		recordSize += part.size() / records
		paddingPerRecord += int(e.Params[i])
	}
	return records, recordSize + paddingPerRecord, len(e.Params) == len(e.Parts)+records*paddingPerRecord
}

// placed is a variable whose values lie plainly in the source.
type placed struct {
	*ncfile.Variable
	ncfile.Placement
}

// stepSize returns the bytes in one step of the first axis.
func (p placed) stepSize() int64 { return p.Size() / int64(p.Shape[0]) }

// steps returns the box of some steps of the first axis.
func (p placed) steps(first, count int) ncfile.Box {
	box := ncfile.WholeBox(slices.Clone(p.Shape))
	box.Start[0] = first
	box.Count[0] = count
	return box
}

// plainExtents yields the extents of all values that a source of that size holds plainly.
// Those of the Records recipe still lack their padding, which proveRecords adds.
func plainExtents(source *ncfile.Dataset, size int64) iter.Seq[Extent] {
	return func(yield func(Extent) bool) {
		var inRecords []placed
		for _, v := range source.Variables {
			place, ok := v.Placement()
			if !ok || v.Len() == 0 || v.IsBareDimension() {
				continue
			}
			p := placed{v, place}
			if p.RecordSize != 0 && p.RecordSize != p.stepSize() {
				inRecords = append(inRecords, p)
			} else if !p.yieldPieces(ncfile.WholeBox(v.Shape), p.Offset, yield) {
				return
			}
		}
		if len(inRecords) > 0 {
			yieldRecords(inRecords, size, yield)
		}
	}
}

// yieldPieces cuts a box, whose values lie together at an offset, into extents of the Plain recipe.
func (p placed) yieldPieces(box ncfile.Box, offset int64, yield func(Extent) bool) bool {
	params := []byte{sameOrder}
	if p.Swapped {
		params[0] = reversedOrder
	}
	for tile := range box.Tiles(pieceShape(box.Count, p.Type.Size)) {
		part := Part{p.Variable, tile.Overlap(box)}
		e := Extent{Offset: offset, Size: int64(part.size()), Recipe: Plain, Parts: []Part{part}, Params: params}
		if e.Size >= smallestExtent && !yield(e) {
			return false
		}
		offset += e.Size
	}
	return true
}

// pieceShape returns the largest shape of up to pieceBytes whose values lie together in an array of that shape.
func pieceShape(shape []int, valueSize int) []int {
	piece := slices.Repeat([]int{1}, len(shape))
	room := pieceBytes / valueSize
	for axis, length := range slices.Backward(shape) {
		piece[axis] = max(min(length, room), 1)
		room /= length
	}
	return piece
}

// yieldRecords covers the records of a netCDF-3 file. Small ones are gathered into extents of the Records recipe, so
// that a long series does not need an extent for every value.
func yieldRecords(variables []placed, fileSize int64, yield func(Extent) bool) {
	slices.SortFunc(variables, func(a, b placed) int { return cmp.Compare(a.Offset, b.Offset) })
	start := variables[0].Offset
	recordSize := variables[0].RecordSize
	records := variables[0].Shape[0]
	gathered := 0
	padSizes, regular := paddingAfter(variables)
	if regular && recordSize <= pieceBytes {
		// The last record may lack its padding.
		gathered = min(records, int((fileSize-start)/recordSize))
	}
	perExtent := int(pieceBytes / recordSize)
	for first := 0; first < gathered; first += perExtent {
		count := min(perExtent, gathered-first)
		e := Extent{Offset: start + int64(first)*recordSize, Size: int64(count) * recordSize, Recipe: Records}
		e.Params = slices.Clone(padSizes)
		for _, p := range variables {
			e.Parts = append(e.Parts, Part{p.Variable, p.steps(first, count)})
		}
		if !yield(e) {
			return
		}
	}
	for record := gathered; record < records; record++ {
		for _, p := range variables {
			if !p.yieldPieces(p.steps(record, 1), p.Offset+int64(record)*recordSize, yield) {
				return
			}
		}
	}
}

// paddingAfter returns the number of bytes between each variable of a record and the next. It reports false if the
// header has placed them in another way than the format prescribes.
func paddingAfter(variables []placed) (sizes []byte, regular bool) {
	for i, p := range variables {
		next := variables[0].Offset + p.RecordSize
		if i+1 < len(variables) {
			next = variables[i+1].Offset
		}
		size := next - p.Offset - p.stepSize()
		if size < 0 || size > maxPadding {
			return nil, false
		}
		sizes = append(sizes, byte(size))
	}
	return sizes, true
}

// provePlain reads an extent's values as the conversion does, and proves it.
func (r *Recorder) provePlain(e Extent) error {
	if e.Recipe == Records {
		return r.proveRecords(e)
	}
	part := e.Parts[0]
	values := ncfile.Borrow(part.size())
	defer values.Return()
	if err := part.Variable.Values.Read(part.Box, values.Data); err != nil {
		return err
	}
	r.Prove(e, values.Data)
	return nil
}

// proveRecords takes the values of all parts from one read, at the places that the file's header gives. Reading each
// variable by itself would go through all the records once for each.
func (r *Recorder) proveRecords(e Extent) error {
	source := ncfile.Borrow(int(e.Size))
	defer source.Return()
	if _, err := r.source.ReadAt(source.Data, e.Offset); err != nil {
		return err
	}
	space := ncfile.Borrow(e.spaceForValues())
	defer space.Return()
	values := e.layOutValues(space.Data)

	// Writers pad with the fill value, zeros or stale bytes, so the padding goes into the parameters.
	records := e.Parts[0].Box.Count[0]
	paddingPerRecord := (int(e.Size) - e.valueBytes()) / records
	e.Params = append(e.Params, make([]byte, records*paddingPerRecord)...)
	padding := e.Params[len(e.Parts):]
	for i, part := range e.Parts {
		place, _ := part.Variable.Placement()
		first := source.Data[place.Offset+int64(part.Box.Start[0])*place.RecordSize-e.Offset:]
		stepSize := part.size() / records
		padSize := int(e.Params[i])
		ncfile.CopyRuns(values[i], stepSize, first, int(place.RecordSize), stepSize, records)
		part.Variable.Type.Element.Swap(values[i], values[i])
		ncfile.CopyRuns(padding, paddingPerRecord, first[stepSize:], int(place.RecordSize), padSize, records)
		padding = padding[padSize:]
	}
	r.Prove(e, values...)
	return nil
}
