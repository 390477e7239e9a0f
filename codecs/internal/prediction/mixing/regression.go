package mixing

const (
	features = 47 // neighbours that the regression weighs; the error is a 48th column of its matrix
	columns  = features + 1
	tiles    = columns / width

	forgetting = 0.85 // how much of the covariance survives a solve: more is steadier, less follows the weather
	ridge      = 10   // holds weights back while few points have been seen
	damping    = 2e-5 // a ridge in proportion to the diagonal, above what rounding does to it
	maxWeight  = 1024
	maxFactor  = 1 << 20 // keeps elimination finite where a pivot is tiny
)

// regression is recursive least squares, in batches: it predicts a point's difference from its left neighbour. It
// solves for a correction to its weights, not for the weights, so rounding and the ridge delay it but do not bias it.
type regression struct {
	inputs     [columns]floats // the features, then the error
	weighted   [columns]floats
	transposed tile
	covariance [tiles][columns]floats // by tile of columns, then row; only tiles on and above the diagonal are kept
	reduced    [tiles][columns]floats // the covariance during elimination
	triangle   [columns][columns]float32
	weights    [columns]float32
}

// weighPortable multiplies each lane's inputs by its importance.
func weighPortable(r *regression, importance *floats) {
	for i := 0; i < columns; i++ { //nolint:intrange // a constant range would be unrolled
		for l := range width {
			r.weighted[i][l] = mul(r.inputs[i][l], importance[l])
		}
	}
}

// observe adds the batch in r.inputs to the covariance.
func (r *regression) observe(importance *floats) {
	weigh(r, importance)
	for t := range tiles {
		rows := (t + 1) * width
		transpose(&r.transposed, tileAt(r.inputs[:], t))
		addProduct(r.covariance[t][:rows], r.weighted[:rows], &r.transposed)
	}
}

// forgetPortable copies rows to saved, and fades them.
func forgetPortable(saved, rows []floats) {
	for i := range rows {
		for l := range width {
			saved[i][l] = rows[i][l]
			rows[i][l] = flush(mul(rows[i][l], forgetting))
		}
	}
}

// eliminatePortable subtracts row i, divided by its pivot, from the rows below it, and keeps it in r.triangle.
func eliminatePortable(r *regression, i int, inversePivot float32) {
	factors := &r.triangle[i]
	for t := i >> 4; t < tiles; t++ {
		rows := &r.reduced[t]
		for l := range width {
			factors[t*width+l] = clip(mul(rows[i][l], inversePivot), maxFactor)
		}
		for j := i + 1; j < (t+1)*width; j++ {
			for l := range width {
				rows[j][l] -= mul(rows[i][l], factors[j])
			}
		}
	}
}

// solve moves the weights to the least-squares optimum of what has been observed.
func (r *regression) solve() {
	for t := range tiles {
		rows := (t + 1) * width
		forget(r.reduced[t][:rows], r.covariance[t][:rows])
	}
	for i := range features {
		r.covariance[tiles-1][i][width-1] = 0 // the new weights leave no error that the features explain
		added := ridge + mul(r.covariance[i/width][i][i%width], damping)
		var inverse float32
		pivot := r.reduced[i/width][i][i%width] + added
		if pivot > added/2 {
			inverse = 1 / pivot
		}
		eliminate(r, i, inverse)
	}
	var change [columns]float32
	for i := features - 1; i >= 0; i-- {
		row := &r.triangle[i]
		sum := row[features]
		for j := features - 1; j > i; j-- {
			sum -= mul(row[j], change[j])
		}
		change[i] = clip(sum, maxWeight)
		r.weights[i] = flush(clip(r.weights[i]+change[i], maxWeight))
	}
}
