package neon

// Go's assembler lacks most NEON instructions, so they are written as words. These are their encodings on whole
// registers, with every register and the size of the elements 0, from the Arm Architecture Reference Manual.

// opcode is an encoding that lacks the size of its elements.
type opcode uint32

// Integer instructions, which take their size from [opcode.on].
const (
	add    opcode = 0x4e208400
	sub    opcode = 0x6e208400
	mul    opcode = 0x4e209c00
	cmeq   opcode = 0x6e208c00
	cmtst  opcode = 0x4e208c00
	cmgt   opcode = 0x4e203400
	smax   opcode = 0x4e206400
	umax   opcode = 0x6e206400
	smin   opcode = 0x4e206c00
	umin   opcode = 0x6e206c00
	sqadd  opcode = 0x4e200c00
	uqadd  opcode = 0x6e200c00
	sqsub  opcode = 0x4e202c00
	uqsub  opcode = 0x6e202c00
	urhadd opcode = 0x6e201400
	sshl   opcode = 0x4e204400
	ushl   opcode = 0x6e204400
	addp   opcode = 0x4e20bc00
	umaxp  opcode = 0x6e20a400

	abs      opcode = 0x4e20b800
	neg      opcode = 0x6e20b800
	cmltZero opcode = 0x4e20a800
	addv     opcode = 0x4e31b800
	uaddlp   opcode = 0x6e202800

	uzp1 opcode = 0x4e001800
	trn1 opcode = 0x4e002800
	zip1 opcode = 0x4e003800
	uzp2 opcode = 0x4e005800
	trn2 opcode = 0x4e006800
	zip2 opcode = 0x4e007800

	// These widen the lower half of their sources, or narrow into the lower half of their result. Their size is that
	// of the narrow elements.
	smull  opcode = 0x0e20c000
	umull  opcode = 0x2e20c000
	sqxtn  opcode = 0x0e214800
	sqxtun opcode = 0x2e212800
)

// Float instructions, which take their size from [opcode.onFloats].
const (
	fadd   opcode = 0x4e20d400
	fsub   opcode = 0x4ea0d400
	fmul   opcode = 0x6e20dc00
	fdiv   opcode = 0x6e20fc00
	fcmeq  opcode = 0x4e20e400
	fcmgt  opcode = 0x6ea0e400
	fsqrt  opcode = 0x6ea1f800
	frintn opcode = 0x4e218800
	scvtf  opcode = 0x4e21d800
	fcvtns opcode = 0x4e21a800
	fcvtzs opcode = 0x4ea1b800
)

// Instructions that are complete.
const (
	and      uint32 = 0x4e201c00
	bic      uint32 = 0x4e601c00
	orr      uint32 = 0x4ea01c00
	eor      uint32 = 0x6e201c00
	not      uint32 = 0x6e205800
	bsl      uint32 = 0x6e601c00
	bit      uint32 = 0x6ea01c00
	bif      uint32 = 0x6ee01c00
	cnt      uint32 = 0x4e205800
	moviZero uint32 = 0x6f00e400
	tbl      uint32 = 0x4e000000
	tbx      uint32 = 0x4e001000
	tblPair  uint32 = 0x4e002000 // its table is two consecutive registers
	fcvtn    uint32 = 0x0e616800 // from float64 to float32
	fcvtl    uint32 = 0x0e617800 // from float32 to float64
	// fmulByFirst multiplies each float32 by the first float32 of its second source.
	fmulByFirst uint32 = 0x4f809000

	// upperHalf makes a widening or narrowing instruction work on the upper half.
	upperHalf uint32 = 1 << 30
)

// The instructions that shift by a constant; see [shiftLeftBy] and [shiftRightBy].
const (
	shl  opcode = 0x4f005400
	sshr opcode = 0x4f000400
	ushr opcode = 0x6f000400
)

func (o opcode) on(e element) uint32 { return uint32(o) | uint32(e)<<22 }

func (o opcode) onFloats(e element) uint32 { return uint32(o) | uint32(e-word32)<<22 }

// shiftLeftBy takes a count from 0 to one less than the element's bits.
func shiftLeftBy(e element, count int) uint32 { return uint32(shl) | uint32(e.bits()+count)<<16 }

// shiftRightBy takes sshr or ushr, and a count from 1 to the element's bits.
func shiftRightBy(o opcode, e element, count int) uint32 {
	return uint32(o) | uint32(2*e.bits()-count)<<16
}

// ext takes sixteen bytes, from that one on, of its two sources joined.
func ext(first int) uint32 { return 0x6e000000 | uint32(first)<<11 }

// dup copies one element to all.
func dup(e element, index int) uint32 { return 0x4e000400 | uint32(2*index+1)<<(16+e) }
