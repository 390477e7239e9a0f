// Package mixing is the strongest and slowest model of a field of integers: the one behind level max.
//
// It stores no weights and no tables. Encoder and decoder both start from nothing and learn the same things from the
// points coded so far: a least-squares predictor over 47 neighbours, two quick filters that correct it near the point
// and at the same place on earlier planes, and a small neural network that blends those into a distribution for rANS.
//
// Sixteen rows advance together, each a few columns behind the one above, so that all arithmetic is on vectors. That
// arithmetic is written once, as the plain Go functions named xxxPortable; internal/asmgen/lanes translates them to
// AVX2, AVX-512 and NEON. They use only single, correctly rounded float32 operations, and every number stays finite, so
// all platforms give the same bytes. Changing any constant here changes the format; see docs/format-max.md.
package mixing

//go:generate go run -C ../../../../internal/asmgen ./lanes codecs/internal/prediction/mixing
