package gridpress

import (
	"github.com/gridpress/gridpress/codecs/block"
	"github.com/gridpress/gridpress/codecs/wire"
)

func appendLossy(dst, _ []byte, _ Layout, _ Options) ([]byte, error) {
	return dst, wrongArgument("requirements are not supported yet")
}

func decodeLossyBlock(_ block.Array, payload []byte) error {
	return wire.Unsupported("unknown method %d", payload[0])
}

func describeLossyBlock(_ Type, _ []int, payload []byte) (block.Description, error) {
	return block.Description{}, wire.Unsupported("unknown method %d", payload[0])
}
