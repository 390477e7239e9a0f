package mixing

// addProductPortable adds to each row of sum the rows of b, weighted by that row of a. It takes rows eight at a time.
func addProductPortable(sum, a []floats, b *tile) {
	for j := 0; j < len(sum); j += 8 {
		s, w := (*[8]floats)(sum[j:]), (*[8]floats)(a[j:])
		for l := range width {
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0][l], s[1][l], s[2][l], s[3][l], s[4][l], s[5][l], s[6][l], s[7][l]
			for k := range len(b) {
				x := b[k][l]
				s0 += mul(x, w[0][k])
				s1 += mul(x, w[1][k])
				s2 += mul(x, w[2][k])
				s3 += mul(x, w[3][k])
				s4 += mul(x, w[4][k])
				s5 += mul(x, w[5][k])
				s6 += mul(x, w[6][k])
				s7 += mul(x, w[7][k])
			}
			s[0][l], s[1][l], s[2][l], s[3][l], s[4][l], s[5][l], s[6][l], s[7][l] = s0, s1, s2, s3, s4, s5, s6, s7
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
