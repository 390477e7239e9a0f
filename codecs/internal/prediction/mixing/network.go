package mixing

const (
	inputCount  = 32
	hiddenCount = 16 // the last is the constant 1

	// outputRows covers the outputs that are used. The weights of the others stay zero.
	outputRows = (blendOutputs + guesses + productRows - 1) / productRows * productRows

	inputTiles  = inputCount / width
	hiddenTiles = hiddenCount / width
	firstLayer  = inputTiles * hiddenCount
	weightRows  = firstLayer + hiddenTiles*width
)

// network has one hidden layer of rectifiers, and learns online by RMSprop.
type network struct {
	inputs       [inputCount]floats
	hidden       [hiddenCount]floats
	outputs      tile
	outputSlopes tile // how the log likelihood grows with each output
	hiddenSlopes [hiddenCount]floats
	transposed   tile
	// weights holds the first layer, then the second. Each is by tile of sources, then by target.
	weights, gradient, power [weightRows]floats
}

// seed gives the first layer small pseudo-random weights. The second stays zero, so the outputs start at zero.
func (n *network) seed() {
	const largestWeight = 0.15
	state := uint32(1) // of a linear congruential generator
	for i := range firstLayer {
		for l := range width {
			state = state*1664525 + 1013904223
			n.weights[i][l] = mul(float32(int32(state)), largestWeight/(1<<31))
		}
	}
}

func rectifyPortable(n *network) {
	for l := range width {
		for i := range hiddenCount - 1 {
			n.hidden[i][l] = greater(n.hidden[i][l], 0)
		}
		n.hidden[hiddenCount-1][l] = 1
	}
}

func (n *network) forward() {
	clear(n.hidden[:])
	clear(n.outputs[:])
	for t := range inputTiles {
		addProduct(n.hidden[:], n.weights[t*hiddenCount:], tileAt(n.inputs[:], t))
	}
	rectify(n)
	for t := range hiddenTiles {
		addProduct(n.outputs[:outputRows], n.weights[firstLayer+t*width:], tileAt(n.hidden[:], t))
	}
}

// muteIdlePortable zeroes the slopes of the rectifiers that gave 0.
func muteIdlePortable(n *network) {
	for l := range width {
		for i := range hiddenCount {
			n.hiddenSlopes[i][l] = keep(negative(-bitsOf(n.hidden[i][l])), n.hiddenSlopes[i][l])
		}
	}
}

// backward adds to the gradient what n.outputSlopes implies.
func (n *network) backward() {
	clear(n.hiddenSlopes[:])
	for t := range hiddenTiles {
		transpose(&n.transposed, tileAt(n.weights[firstLayer:], t))
		addProduct(tileAt(n.hiddenSlopes[:], t)[:], n.transposed[:], &n.outputSlopes)
		transpose(&n.transposed, tileAt(n.hidden[:], t))
		addProduct(tileAt(n.gradient[firstLayer:], t)[:outputRows], n.outputSlopes[:], &n.transposed)
	}
	muteIdle(n)
	for t := range inputTiles {
		transpose(&n.transposed, tileAt(n.inputs[:], t))
		addProduct(n.gradient[t*hiddenCount:][:hiddenCount], n.hiddenSlopes[:], &n.transposed)
	}
}

// leastPower is added to each squared gradient, which keeps its root from zero.
const leastPower = 1e-4

// updateWeightsPortable moves each weight by about rate, along its gradient. This gradient takes that share of the
// running mean of the gradients' squares.
func updateWeightsPortable(n *network, rate, share float32) {
	for i := 0; i < weightRows; i++ { //nolint:intrange // a constant range would be unrolled
		for l := range width {
			slope := n.gradient[i][l]
			power := n.power[i][l]
			power += mul(mul(slope, slope)+leastPower-power, share)
			n.power[i][l] = power
			n.weights[i][l] += mul(mul(slope, rate), roughInverseRoot(power))
			n.gradient[i][l] = 0
		}
	}
}
