// Command gribjpeg generates the kernels of grib2/internal/jpeg2000: the three coding passes, and the wavelet's rows.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	ConstraintExpr("!noasm")
	propagate()
	refine()
	cleanUp()
	takeSamples()
	lift("updateAVX2", true)
	lift("predictAVX2", false)
	interleave()
	toSamples()
	Generate()
}
