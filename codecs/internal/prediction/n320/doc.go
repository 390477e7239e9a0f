// Package n320 codes a field through the grid that it was interpolated from.
//
// ECMWF computes ERA5's surface fields and humidity, and AIFS's forecasts, on the reduced Gaussian grid N320. The
// 0.25 degree fields that people download are linear interpolations on its triangles, with 1.3 to 3 times as many
// points. The encoder finds from the values alone where on the globe a field lies, solves for the source values, and
// stores those and the little that their interpolation leaves. The decoder only interpolates, in fixed point.
//
// Every float product here is rounded explicitly and no library sine is used, so all platforms give the same bytes.
// The section "N320" of docs/format-max.md has the stream.
package n320
