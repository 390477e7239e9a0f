// Package codecs turns one block of an array into bytes and back, keeping every bit. [Append] encodes, [Decode]
// decodes, and [Describe] tells which choices the encoder made. docs/format.md defines the bytes.
//
// A block passes three stages, which have a folder each under internal:
//
//  1. mapping turns values into small integers;
//  2. prediction replaces each integer by its residual, which is how far it is from a guess made from its neighbours;
//  3. entropy coding gives small residuals few bits.
//
// This package picks the mapping. Package internal/model picks the predictor and the entropy coder. A block that is no
// smooth field goes to a general coder such as zstd, and noise is stored as it is.
//
// # One array through every stage
//
// The package's example encodes these 24 float32 temperatures, which take 96 bytes:
//
//	271.00 271.25 271.75 272.50 273.00 273.25
//	271.25 271.50 272.00 272.50    NaN    NaN
//	271.50 272.00 272.50 273.00    NaN    NaN
//	272.00 272.50 273.25 273.75 274.00 274.50
//
// Arrangement (encoder.go). The shape becomes 1 plane of 4 rows and 6 columns. No plane repeats another, and the last
// axis is an ordinary one, so nothing is dropped or transposed.
//
// Survey (survey.go). A sample shows a NaN, which is no part of a smooth field. It becomes a special value, and the
// four points that have it become holes.
//
// Mask (internal/coding/mask, at the repository's root). The holes are stored as the edges of their runs, each row
// against the one above. Row 0 has no edge, like the row that is assumed above it. In row 1 an edge comes in by two
// columns and the row's end stays. Row 2 is the row above. In row 3 the edge goes back out. Those are the five symbols
// 01, 08 05, 01 and 09.
//
// Mapping (field.go, internal/mapping/lattice). The other values are all 271 + 0.25 K for a whole number K, because
// they were packed once. The encoder guesses that lattice from a sample, and then proves it for each value with the
// decoder's own arithmetic. Each hole takes the integer above it, so that it disturbs its neighbours little:
//
//	0  1  3  6  8  9
//	1  2  4  6 (8)(9)
//	2  4  6  8 (8)(9)
//	4  6  9 11 12 14
//
// Floats without a lattice would go to internal/mapping/floatbits, and a few distinct values to a dictionary.
//
// Prediction (internal/prediction/lorenzo). So few points cannot pay for fitted weights, so the Lorenzo predictor is
// used: it guesses the left neighbour, plus the one above, less the one above to the left. A row's first point has the
// end of the row before as its left neighbour. The residuals are:
//
//	 0  1  2  3  2  1
//	-8  0  0 -1  0  0
//	 1  1  0  0 -2  0
//	 2  0  1  0  1  1
//
// Zig-zag coding makes them unsigned, by counting 0, -1, 1, -2, 2 as 0, 1, 2, 3, 4. The first row becomes 0 2 4 6 4 2,
// and the -8 becomes 15. From 512 points on, internal/prediction/predict fits its weights to the block by least
// squares.
//
// Entropy coding (internal/entropy/rice). The residuals are expected to be small, so each keeps no low bits, and is
// written in unary, lowest bit first: 0 is 1, 2 is 001, and 4 is 00001. That makes the bytes 09 81 and so on. The 15 is
// rare enough to share a token with 12, 13 and 14, and two more bits tell them apart.
//
// The payload has 62 bytes, of which the residuals' tokens take 9. The rest hardly grows with the block.
//
//	06 01                  method lattice, with one mask
//	08 01 04 2d 60 ...     the mapping: one lattice, with no table and no patches
//	00 00 c0 7f 0a 03 ...  the NaN's word, and its mask
//	00 12 0d 00            predictor Lorenzo and coder Rice; differences to the left and to 6 points back
//	13 84 40 ...           the Rice coder's head
//	09 09 81 90 ... 00 00  its tokens; it has no whole words of low bits, and no escapes
//
// The decoder (decoder.go, field_decoder.go) reads the mask and the mapping first. It then turns each piece of integers
// into floats as soon as the predictor has settled it, and paints the NaNs over the holes.
package codecs
