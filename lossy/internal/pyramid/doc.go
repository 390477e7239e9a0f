// Package pyramid codes a stack of planes to within a tolerance of 1, by multilevel interpolation.
//
// Columns and rows are split in turn into even and odd, until one point of each plane is left. Going back up, each
// band of odd points is interpolated from the even ones as the decoder will have them. The interpolation's error, which
// is called the miss, is predicted from the misses in the rows and planes before, and the rest is rounded to whole
// quantization steps. So errors never add up, and in smooth regions nearly every residual is zero. The encoder fits
// both predictors to each band. Residuals are coded by rANS with built-in tables, which are chosen by the size of the
// residuals nearby. Vectors of zeros in quiet regions are skipped.
//
// No point depends on the seven before it, so eight are decoded at once. All arithmetic is float32, rounded after
// each operation in a fixed order. docs/format-lossy.md has the details, under "The pyramid".
package pyramid

//go:generate go run -C ../../../internal/asmgen ./lossy lossy/internal/pyramid
