package nodes

import (
	"cmp"
	"strings"
	"testing"
)

func TestCardsOf(t *testing.T) {
	// Each key is GRES|FEATURES, and each card is REQUEST=MODEL.
	for node, want := range map[string]string{
		"gpu:v100:2(S:0),gpu:a100:2(S:1),shard:v100:4(S:0)|": "gpu:v100:1=V100 gpu:a100:1=A100",
		"gpu:nvidia_h100_80gb_hbm3:4(S:0,2)|":                "gpu:nvidia_h100_80gb_hbm3:1=H100",
		"gpu:l40S:no_consume:1,gpu-vram:no_consume:48G|":     "gpu:l40S:1=L40S",
		"gpu:3090:4|":                                 "gpu:3090:1=RTX3090",
		"gpu:h100:1,gpu:3|h100":                       "gpu:h100:1=H100 gpu:1=?",
		"gpu:h100:1,gpu:3|h100,l40,cc90":              "gpu:h100:1=H100 gpu:1=L40",
		"gpu:a100_3g.20gb:2,gpu:a100:1|":              "gpu:a100_3g.20gb:1=A100",
		"gpu:1g.5gb:7,gpu:a100:1|":                    "gpu:a100:1=A100",
		"gpu:1g.5gb:7|a100":                           "gpu:1g.5gb:1=A100",
		"gpu:1g.5gb:7|":                               "gpu:1g.5gb:1=?",
		"gpu:tesla:2|turing":                          "gpu:tesla:1=Turing",
		"gpu:8(S:0-1)|volta,nvlink,32gb":              "gpu:1=Volta",
		"gpu:8|volta,v100,amd":                        "gpu:1=V100",
		"gpu:4|CPU_SKU:7542,GPU_SKU:A100,GPU_CC:8.0":  "gpu:1=A100",
		"gpu:4|cc70,cc80":                             "gpu:1=sm_80",
		"(null)|epyc,7542,1650":                       "",
		"gpu:4|32,m4,a2,e5-1650,rack-a10,thor,nevada": "gpu:1=?",
		"gpu:4|a100,v100":                             "gpu:1=?",
		"|a100-80gb":                                  "=A100",
		"|hopper,m4,cc80":                             "",
		"gpu:0,mps:100,shard:a100:8|":                 "",
		"gpu:mi250:8,gpu:amd:1|":                      "",
		"gpu:8|mi300a":                                "",
	} {
		gres, features, _ := strings.Cut(node, "|")
		var got []string
		for _, c := range cardsOf(gres, features, false) {
			got = append(got, c.request+"="+cmp.Or(c.gpu.Model, "?"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", node, got, want)
		}
	}
}
