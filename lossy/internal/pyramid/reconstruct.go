package pyramid

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
)

// reconstructor is what the encoder and the decoder share: the way from the root back to the whole planes.
type reconstructor struct {
	splits        []split
	holes         []uint64 // nil, or a bit for each point
	values, sizes [2]grid  // at the even points of a split, by its index modulo 2
	strip         strip
	odd           []float32 // the values of a strip of the band
	merged        []float32 // a strip of the whole planes

	// The side information is coded as changes from what these fields hold.
	side            bitcoder.Coder
	models          models
	step            int32
	interpolations  [2]weights // of the last split by columns, and by rows
	missPredictions [2]weights
	tables          tableMap
}

// Rows receives or supplies consecutive rows of the planes, starting at a point.
type Rows func(first int, values []float32)

func (r *reconstructor) reset(shape Shape, holes []uint64, side bitcoder.Coder) {
	r.splits = appendSplits(r.splits[:0], shape)
	r.holes = holes
	r.side = side
	r.models = models{}
	r.step = 0
	r.interpolations = [2]weights{cubic, cubic}
	r.missPredictions = [2]weights{}
	for context := range r.tables {
		r.tables[context] = firstTable(context)
	}
}

// eachPlane calls visit for the part in each plane of n rows of a band, which are counted through all its planes.
// offset is the part's first point among those rows.
func (s Shape) eachPlane(first, n int, visit func(plane, row, rows, offset int)) {
	for plane, row, done := first/s.Rows, first%s.Rows, 0; done < n; plane, row = plane+1, 0 {
		rows := min(n-done, s.Rows-row)
		visit(plane, row, rows, done*s.Cols)
		done += rows
	}
}

// silence is an activity that no neighbours make up for, so that a point's context is 0.
const silence = -0x1p100

// maxSkippingPitch is the widest pitch of columns at which it pays to pass over a whole word of the bitmap of holes.
const maxSkippingPitch = 16

// silenceHoles gives the holes in rows of a band the context of the quietest points, since their residuals are nearly
// all zero.
func (r *reconstructor) silenceHoles(activity []float32, s *split, plane, row, rows int) {
	full := r.splits[0].whole
	first := s.colPitch / 2
	if s.byRows {
		first = s.rowPitch / 2 * full.Cols
	}
	for i := range rows {
		point := first + (plane*full.Rows+(row+i)*s.rowPitch)*full.Cols
		line := activity[i*s.odd.Cols:][:s.odd.Cols]
		for col := 0; col < len(line); col, point = col+1, point+s.colPitch {
			word := r.holes[point>>6]
			if word>>(point&63)&1 != 0 {
				line[col] = silence
			} else if word == 0 && s.colPitch <= maxSkippingPitch {
				skipped := (63 - point&63) >> bits.TrailingZeros(uint(s.colPitch))
				col, point = col+skipped, point+skipped*s.colPitch
			}
		}
	}
}

// startBand sizes the buffers for split k, and returns how many rows make a strip.
func (r *reconstructor) startBand(k int) (stripRows int) {
	s, st := &r.splits[k], &r.strip
	margin := s.odd.margin()
	st.misses = room(st.misses, margin+s.odd.len())
	st.sizes = room(st.sizes, margin+s.odd.len())
	clear(st.misses[:margin])
	clear(st.sizes[:margin])

	stripRows = min(s.odd.stripRows(), s.odd.Planes*s.odd.Rows)
	points := stripRows * s.odd.Cols
	st.residuals = room(st.residuals, points)
	st.activity = room(st.activity, points)
	r.odd = room(r.odd, points)

	// Each band's sizes count twice those of the band before, so older ones fade without being touched.
	st.gain = float32(uint64(1) << (len(r.splits) - k))
	// A batch of half a row keeps rows from waiting for each other.
	st.batch = max(width, min(maxBatch, (s.odd.Cols-2)/2)&^(2*width-1))
	st.independent = s.odd.Cols - 1

	if k > 0 {
		r.values[1-k%2].reset(r.splits[k-1])
		r.sizes[1-k%2].reset(r.splits[k-1])
	} else {
		r.merged = room(r.merged, stripRows*s.whole.Cols)
	}
	return stripRows
}

// band rebuilds split k from its even points. code must set the residuals, sizes and misses of each strip.
// The finest split goes to emit.
func (r *reconstructor) band(k int, code func(s *strip, misses, context *stencil), emit Rows) {
	stripRows := r.startBand(k)
	s, st := &r.splits[k], &r.strip
	values, sizes := &r.values[k%2], &r.sizes[k%2]
	interpolation := s.stencils(values, r.interpolations[s.axis()].interpolation(1))
	activity := s.activityStencil(sizes, st.gain)
	misses := s.odd.missStencil(r.missPredictions[s.axis()])
	context := s.odd.contextStencil(st.gain)

	findActivity := func(plane, row, rows, offset int) {
		job := s.filtering(st.activity[offset:], nil, sizes, plane, row, rows)
		filter(&job, &activity)
		if r.holes != nil {
			r.silenceHoles(st.activity[offset:], s, plane, row, rows)
		}
	}
	interpolateAndMerge := func(plane, row, rows, offset int) {
		job := s.filtering(r.odd, st.misses[st.at+offset:], values, plane, row, rows)
		filter(&job, interpolation.of(plane))
		if k > 0 {
			s.mergeInto(&r.values[1-k%2], values, r.odd, plane, row, rows)
			s.mergeInto(&r.sizes[1-k%2], sizes, st.sizes[st.at+offset:], plane, row, rows)
		} else {
			merged := matrix{r.merged[offset/s.odd.Cols*s.whole.Cols:], s.whole.Cols}
			s.merge(merged, values, r.odd, plane, row, rows)
		}
	}

	margin, allRows := s.odd.margin(), s.odd.Planes*s.odd.Rows
	for first := 0; first < allRows; first += stripRows {
		rows := min(stripRows, allRows-first)
		points := rows * s.odd.Cols
		st.at = margin + first*s.odd.Cols
		st.n = (points + width - 1) &^ (width - 1)
		s.odd.eachPlane(first, rows, findActivity)
		clear(st.activity[points:st.n])
		code(st, &misses, &context)
		s.odd.eachPlane(first, rows, interpolateAndMerge)
		if k == 0 {
			emit(first*s.whole.Cols, r.merged[:rows*s.whole.Cols])
		}
	}
}

// filtering returns the job of filtering the even points around rows of the band. The addend may be nil.
func (s *split) filtering(dst, addend []float32, even *grid, plane, row, rows int) filtering {
	job := filtering{
		dst:       dst,
		addend:    addend,
		src:       even.data,
		at:        even.at(plane, row),
		srcStride: even.stride,
		rows:      rows,
		cols:      s.odd.Cols,
	}
	if addend != nil {
		job.addendStride = s.odd.Cols
	}
	return job
}
