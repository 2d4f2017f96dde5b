package detect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
)

// A driver's number starts with its branch. Anything outside these bounds is a
// slip, such as 124 for 12.4.
const (
	lowestBranch  = 300
	highestBranch = 999
)

// ParseDriver describes a driver that is not here, from its number
// ("550.54.14", "550"), from the CUDA version that nvidia-smi shows ("12.4"), or
// from that version as cuDriverGetVersion spells it ("12040"). A number that is
// newer than any known counts as the newest known.
func ParseDriver(text string) (*Driver, error) {
	fields := dottedNumbers(text)
	if len(fields) >= 1 && len(fields) <= 3 && fields[0] >= lowestBranch && fields[0] <= highestBranch {
		// JetPack 6 has one branch of its own, which went from CUDA 12.2 to 12.6.
		if fields[0] == 540 && slices.Compare(fields, []int{540, 4}) >= 0 {
			return &Driver{Version: text, CUDA: cuda.V(12, 6)}, nil
		}
		return &Driver{Version: text, CUDA: cuda.OfBranch(fields[0])}, nil
	}

	var version cuda.Version
	switch len(fields) {
	case 1:
		version = cuda.Decode(fields[0])
	case 2:
		version = cuda.V(fields[0], fields[1])
	}
	if !version.IsPlausible() || version.Before(cuda.Oldest) {
		return nil, fmt.Errorf("%q is not a driver version, such as 550.54.14", text)
	}
	return &Driver{CUDA: version}, nil
}

// dottedNumbers returns nil unless the whole text is numbers with dots between them.
func dottedNumbers(text string) []int {
	var list []int
	for field := range strings.SplitSeq(text, ".") {
		n, err := strconv.ParseUint(field, 10, 16)
		if err != nil {
			return nil
		}
		list = append(list, int(n))
	}
	return list
}

// IsNewerThanTable reports whether the driver's number is of a later branch than this package knows,
// and the driver itself has not told a later CUDA either. Its CUDA is then only a lower bound.
func (d *Driver) IsNewerThanTable() bool {
	return d.Version != "" && isNewerThanTable(d.Version) && d.CUDA == cuda.OfBranch(cuda.NewestBranch())
}

// isNewerThanTable reports whether the table can only guess the CUDA version of a driver's number.
func isNewerThanTable(number string) bool {
	return numbers(number)[0] > cuda.NewestBranch()
}

// NeededFor names the driver that a toolkit needs if d, which may be nil, is too old. Otherwise it is "".
func (d *Driver) NeededFor(toolkit cuda.Version) string {
	if d == nil || d.CUDA.IsZero() || toolkit.Compare(d.CUDA) <= 0 {
		return ""
	}
	// The first builds of branch 450 run CUDA 11.0 and no later minor.
	var branch, build int
	_, _ = fmt.Sscanf(d.Version, "%d.%d", &branch, &build)
	isEarly450 := branch == 450 && build > 0 && build < 80
	if cuda.RunsOnDriver(toolkit, d.CUDA) && !isEarly450 {
		return ""
	}
	return cuda.FirstDriver(toolkit)
}

// Name returns the driver's branch, or else its CUDA version. d may be nil.
func (d *Driver) Name() string {
	if d == nil {
		return ""
	}
	branch, _, _ := strings.Cut(d.Version, ".")
	return cmp.Or(branch, "for CUDA "+d.CUDA.String())
}

// Describe completes the sentence "the driver is".
func (d *Driver) Describe() string {
	if d.Version == "" {
		return "for CUDA " + d.CUDA.String()
	}
	return fmt.Sprintf("%s, for CUDA %s", d.Version, d.CUDA)
}
