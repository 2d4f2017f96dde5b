package nodes

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
)

func TestParseGPUs(t *testing.T) {
	// A * marks a product that is known not to be of the data-centre line.
	for text, want := range map[string]string{
		"sm_80 sm_90a,8.6":                                                 "sm_80 sm_90 sm_86",
		"compute_cap\r\n7.0\r\n12.0\r\n":                                   "sm_70 sm_120",
		"v100 A100":                                                        "sm_70 sm_80",
		"name\nTesla V100S-PCIE-32GB\n":                                    "sm_70",
		"NVIDIA A100-SXM4-80GB\nTesla K80":                                 "sm_80 sm_37",
		"NVIDIA H100 80GB HBM3":                                            "sm_90",
		"NVIDIA GH200 480GB":                                               "sm_90",
		"NVIDIA A10G,Tesla K40m,L40S,b200":                                 "sm_86 sm_35 sm_89 sm_100",
		"NVIDIA GeForce RTX 4090":                                          "sm_89*",
		"GeForce GTX 1080 Ti,GTX 980,rtx50":                                "sm_61* sm_52* sm_120*",
		"RTX 30,GeForce GTX 1660 SUPER":                                    "sm_86* sm_75*",
		"Quadro RTX 4000":                                                  "sm_75*",
		"NVIDIA RTX 4000 Ada Generation":                                   "sm_89*",
		"NVIDIA RTX A4000":                                                 "sm_86*",
		"Orin (nvgpu),Jetson Nano":                                         "sm_87* sm_53*",
		"Orin Nano,Jetson AGX Xavier":                                      "sm_87* sm_72*",
		"NVIDIA GeForce GTX 1060 6GB,RTX 3080 12GB":                        "sm_61* sm_86*",
		"NVIDIA RTX 5880 Ada Generation":                                   "sm_89*",
		"NVIDIA RTX PRO 6000 Blackwell Server Edition":                     "sm_120",
		"a6000ada,A6000 Ada,rtx6000ada,rtx_5000_ada,RTX A4000 Ada,4000ada": "sm_89* sm_89* sm_89* sm_89* sm_89* sm_89*",
		"RTX 2050,GTX 960M,GeForce 940MX,GTX 960,GTX 980M":                 "sm_86* sm_50* sm_50* sm_52* sm_52*",
		"V100, 32,H100, 80,A100,40GB\nTesla T4, 15360 MiB":                 "sm_70 sm_90 sm_80 sm_75",
		"V100,80,32,A100 90":                                               "sm_70 sm_80 sm_32 sm_80 sm_90",
		"a100-40gb,a100_3g.20gb,h200_2g.35gb,a100l,v100l,l40S":             "sm_80 sm_80 sm_90 sm_80 sm_70 sm_89",
		"NVlink_A100_40GB,tesla_v100-sxm3-32gb,nvidia_gb200":               "sm_80 sm_70 sm_100",
		"rtxa5000,rtxa6000,rtx8000,Quadro RTX 8000":                        "sm_86* sm_86* sm_75* sm_75*",
		"rtx_pro_6000,rtx_pro_6000_1g.24gb,rtxpro4000":                     "sm_120 sm_120 sm_120*",
		"teslak80,teslap100,teslav100,nvidiaa40":                           "sm_37 sm_60 sm_70 sm_86",
		"gtx1080ti,2080ti,3090,4090,titanxp,titanv":                        "sm_61* sm_75* sm_86* sm_89* sm_61* sm_70*",
		"a10080gb,a100sxm4,a100sxm480gb,p10016gb,h200141gb":                "sm_80 sm_80 sm_80 sm_60 sm_90",
		"volta,turing,hopper,Ada Lovelace,A100 Ampere,A100 Volta":          "sm_70 sm_75 sm_90 sm_89 sm_80 sm_80 sm_70",
		"H100/H200":             "sm_90",
		"sm_124,12.1":           "sm_124 sm_121",
		"V100 32":               "sm_70",
		"RTX 4090 RTX 5090":     "error",
		"Tesla V100 Tesla A100": "error",
		"RTX 4000":              "error",
		"Quadro P4000,Quadro P6000,Quadro GP100,Quadro GV100":         "sm_61* sm_61* sm_60* sm_70*",
		"NVIDIA TITAN V,TITAN RTX,NVIDIA TITAN Xp":                    "sm_70* sm_75* sm_61*",
		"NVIDIA T400 4GB,NVIDIA T1000 8GB":                            "sm_75* sm_75*",
		"NVIDIA RTX A500 Laptop GPU,NVIDIA RTX A3000 12GB Laptop GPU": "sm_86* sm_86*",
		"Rubin,B200 Blackwell":                                        "sm_107 sm_100",
		"Blackwell":                                                   "sm_100 sm_120",
		"NVIDIA RTX PRO 4000 Blackwell":                               "sm_120*",
		"TITAN X":                                                     "error",
		"GTX 780":                                                     "error",
		"sm_8":                                                        "error",
		"MI300X":                                                      "error",
	} {
		gpus, err := ParseGPUs(text)
		var names []string
		for _, gpu := range gpus {
			name := gpu.Capability.SM()
			if gpu.IsDesktop {
				name += "*"
			}
			names = append(names, name)
			if again, _ := cuda.ProductOf(gpu.Model); gpu.Model != "" && (again.Model != gpu.Model || again.Capability != gpu.Capability) {
				t.Errorf("the model of %+v is read as %+v", gpu, again)
			}
		}
		got := strings.Join(names, " ")
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestUnclearGPUsAreRefusedWithTheReason(t *testing.T) {
	for texts, want := range map[string]string{
		"rtx4000 rtx5000 rtx6000 tesla geforce": "several generations",
		"ampere":                                "spans sm_80 to sm_86",
		"1g.5gb":                                "MIG slice",
		"mi100 mi210 mi250 mi300a 32gb 512GiB 7542 nevada": "no known product",
		"v100-a100":      "both V100 and A100",
		"a100-hopper":    "not of the architecture",
		"12.4 A100,12.4": "write sm_124",
	} {
		for text := range strings.FieldsSeq(texts) {
			if _, err := ParseGPUs(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestProductImpliesPlatform(t *testing.T) {
	for name, want := range map[string]string{"NVIDIA GH200 480GB": "aarch64", "Orin (nvgpu)": "aarch64-linux-gnu-cuda_platform+jetson", "H200": ""} {
		if want != "" {
			want, _ = ParsePlatform(want)
		}
		if gpu, err := cuda.ProductOf(name); err != nil || gpu.Platform != want {
			t.Errorf("%s: got %+v, want the platform %q", name, gpu, want)
		}
	}
}

func TestParseDriverTakesALineForEachGPU(t *testing.T) {
	driver, err := ParseDriver("driver_version\n550.54.14\r\n550.54.14\n")
	if err != nil || driver.CUDA != cuda.V(12, 4) {
		t.Errorf("got %+v, %v", driver, err)
	}
	if _, err := ParseDriver("550.54.14\n580.65.06"); err == nil {
		t.Error("two drivers were taken for one")
	}
}
