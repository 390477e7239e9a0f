// Package lossy stores an array as small as a stated requirement allows, and checks the result before it returns it.
//
// [Parse] reads a [Requirement], and [Describe] turns it into a [Variable]: the requirement in stored units, with what
// must be known of the whole array to work on it a [Chunk] at a time. The requirement's terms pick the families that
// may serve: a grid, a logarithmic grid, a multilevel interpolation, or a constant. Each is made as coarse as the
// checker accepts, points that still break a term are repaired, and the smallest result is kept, which may be the exact
// one. The checker shares no arithmetic with the families, and the same code judges a finished file.
//
// Most programs need only Options.Require, Quantize and Check in the root package.
package lossy
