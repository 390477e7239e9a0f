// Package gridpress compresses gridded weather and climate data: arrays of floats or integers of any rank.
//
// Every bit comes back unless [Options.Require] states what may be lost. A stream describes itself, so decoding needs
// no options, and it is checksummed, so damage is an error and never a wrong value. The same input gives the same bytes
// on every platform and thread count. Inputs are never changed, and all calls may run concurrently.
//
// This package holds the stream: its header, its blocks and their checksums. What is inside a block belongs to
// the packages codecs and lossy.
package gridpress
