package block

// Description says how a block was coded.
type Description struct {
	// Method is how values became integers: raw, constant, bytes, lattice, dictionary, fixed or ordered; or a lossy family.
	Method string `json:"method"`
	// Model and Coder are named as in the options, where the method has them.
	Model string `json:"model,omitempty"`
	Coder string `json:"coder,omitempty"`
	// Lattice is that of the first plane, where the method is lattice.
	Lattice *Lattice `json:"lattice,omitempty"`
	// Masked says that missing or special values went into a mask.
	Masked bool `json:"masked,omitempty"`
	// RepeatedPlanes counts planes that are stored as a reference to an earlier one.
	RepeatedPlanes int `json:"repeated_planes,omitempty"`
}

// Lattice says that values are Offset + k * Step for integers k >= 0, before rounding to their type.
type Lattice struct {
	Offset float64 `json:"offset"`
	Step   float64 `json:"step"`
}

// DetectLattice returns the lattice of a's values, missing values aside.
func DetectLattice(_ Array) (Lattice, bool) { return Lattice{}, false }
