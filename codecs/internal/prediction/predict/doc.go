// Package predict is the fitted linear predictor of the default level.
//
// It predicts the step from a point's left neighbour from the gradients nearby: those above and to the left in the
// plane, and those all around in one or two earlier planes. A gradient is a pair of 16-bit steps, from the left and
// from above, so one multiply-add instruction applies two weights. A step to or from a hole counts as 0, which is all
// that coasts need, and edges too: each row is followed by a hole, and each plane is preceded by a row of them.
//
// The encoder knows every value and works along the rows. The decoder runs many rows at once, each two points behind
// the row above. How many is its own affair and not the format's.
package predict

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/prediction/predict
