package unpack

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/ulikunitz/xz"

	"github.com/cudapin/cudapin/testdata/fixture"
)

const packedTree = "c49897f29f9819a0ab6850d7e22443508a1a29d5"

// packings returns one archive, of the file "a", in each way that a server may send it.
func packings(t *testing.T) map[string][]byte {
	archive := fixture.Tar(fixture.File("a", "hi\n"))
	var asXZ bytes.Buffer
	writer, err := xz.WriterConfig{DictCap: 1 << 12}.NewWriter(&asXZ)
	fixture.Must(t, err)
	_, _ = writer.Write(archive)
	fixture.Must(t, writer.Close())
	return map[string][]byte{
		"gzip":         fixture.Gzip(archive),
		"zstd":         fixture.Zstd(archive),
		"xz":           asXZ.Bytes(),
		"pzstd":        append([]byte(pzstdMagic+"\x04\x00\x00\x00size"), fixture.Zstd(archive)...),
		"gzip in zstd": fixture.Zstd(fixture.Gzip(archive)),
		"zstd in gzip": fixture.Gzip(fixture.Zstd(archive)),
	}
}

func TestEveryPackingGivesTheSameTree(t *testing.T) {
	for name, data := range packings(t) {
		tree, err := Into(t.TempDir(), bytes.NewReader(data), Limits{Bytes: 10, Entries: 1})
		if tree != packedTree {
			t.Errorf("%s gave %q, %v", name, tree, err)
		}
	}
}

// A reply with no length is retried only if the error says that it was cut.
func TestEveryCutIsAnUnexpectedEnd(t *testing.T) {
	for name, data := range packings(t) {
		for size := range len(data) {
			tree, err := Into(t.TempDir(), bytes.NewReader(data[:size]), Limits{Bytes: 10, Entries: 1})
			// Some decoders do not miss their last bytes, and the tree is then whole.
			if tree != packedTree && !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%s, cut at %d of %d: %v", name, size, len(data), err)
			}
		}
	}
}
