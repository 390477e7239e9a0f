// Package check decides whether decoded values meet a requirement. It imports no family and shares no arithmetic with
// one, so a fault in a family cannot hide itself. The encoder's trials and the verification of a finished file both
// use it.
//
// A [Source] reads a [Chunk] of a [Variable] as tiles of float64. A [Judge] decides the pointwise terms on each tile,
// exactly. A [Tally] gathers what was found in each chunk, and a [Report] is the verdict on them all.
package check
