package mixing

// productRows is how many rows addProduct takes at a time.
const productRows = 4

// addProductPortable adds to each row of sum the rows of b, weighted by that row of a.
//
//lanes:instep
func addProductPortable(sum, a []floats, b *tile) {
	for j := 0; j < len(sum); j += productRows {
		s, w := (*[productRows]floats)(sum[j:]), (*[productRows]floats)(a[j:])
		for l := range width {
			s0, s1, s2, s3 := s[0][l], s[1][l], s[2][l], s[3][l]
			for k := range len(b) {
				x := b[k][l]
				s0 += mul(x, w[0][k])
				s1 += mul(x, w[1][k])
				s2 += mul(x, w[2][k])
				s3 += mul(x, w[3][k])
			}
			s[0][l], s[1][l], s[2][l], s[3][l] = s0, s1, s2, s3
		}
	}
}

// transposePortable is the one kernel that crosses lanes; its assembly is not a translation.
func transposePortable(dst, src *tile) {
	for i := range src {
		for j, x := range &src[i] {
			dst[j][i] = x
		}
	}
}

// tileAt returns the i-th square of rows.
func tileAt(rows []floats, i int) *tile { return (*tile)(rows[i*width:]) }
