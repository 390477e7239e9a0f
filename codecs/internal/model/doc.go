// Package model codes a field of integers. It picks a predictor and an entropy coder, from samples where that is safe
// and by trying where two come close, and writes which it picked.
package model
