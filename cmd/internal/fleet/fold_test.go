package fleet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestFold(t *testing.T) {
	for hosts, want := range map[string]string{
		"gpu003 gpu001 gpu002 gpu001 gpu007": "gpu[001-003,007]",
		"n10 n9 n8 login":                    "login,n[8-10]",
		"n099 n100 n1 n02":                   "n[1,02,099-100]",
		"r1n1.c2.org r1n2.c2.org r2n1":       "r1n[1-2].c2.org,r2n1",
		"10.0.0.1 10.0.0.2":                  "10.0.0.[1-2]",
		"gpu gpu1 gpu2 gpu1-ib":              "gpu,gpu[1-2],gpu1-ib",
	} {
		if got := Fold(sortHosts(strings.Fields(hosts))); got != want {
			t.Errorf("%s gave %s, want %s", hosts, got, want)
		}
	}
}

func TestFoldLosesNoHost(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		hosts := []string{"n0", "n1"}
		for range r.IntN(150) {
			hosts = append(hosts, fmt.Sprintf("n%0*d", r.IntN(4), r.IntN(120)))
		}
		hosts = sortHosts(hosts)
		var unfolded []string
		for part := range strings.SplitSeq(strings.Trim(Fold(hosts), "n[]"), ",") {
			ends := strings.Split(part, "-")
			first, _ := strconv.Atoi(ends[0])
			last, _ := strconv.Atoi(ends[len(ends)-1])
			for n := first; n <= last; n++ {
				unfolded = append(unfolded, fmt.Sprintf("n%0*d", len(ends[0]), n))
			}
		}
		if !slices.Equal(unfolded, hosts) {
			t.Fatalf("%v folded to %s", hosts, Fold(hosts))
		}
	}
}
