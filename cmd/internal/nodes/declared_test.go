package nodes

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
)

func TestParseGPUs(t *testing.T) {
	// A * marks a product that is known not to be of the data-centre line.
	for text, want := range map[string]string{
		"sm_80 sm_90a,8.6":                             "sm_80 sm_90 sm_86",
		"compute_cap\r\n7.0\r\n12.0\r\n":               "sm_70 sm_120",
		"v100 A100":                                    "sm_70 sm_80",
		"name\nTesla V100S-PCIE-32GB\n":                "sm_70",
		"NVIDIA A100-SXM4-80GB\nTesla K80":             "sm_80 sm_37",
		"NVIDIA H100 80GB HBM3":                        "sm_90",
		"NVIDIA GH200 480GB":                           "sm_90",
		"NVIDIA A10G,Tesla K40m,L40S,b200":             "sm_86 sm_35 sm_89 sm_100",
		"NVIDIA GeForce RTX 4090":                      "sm_89*",
		"GeForce GTX 1080 Ti,GTX 980,rtx50":            "sm_61* sm_52* sm_120*",
		"RTX 30,GeForce GTX 1660 SUPER":                "sm_86* sm_75*",
		"Quadro RTX 4000":                              "sm_75*",
		"NVIDIA RTX 4000 Ada Generation":               "sm_89*",
		"NVIDIA RTX A4000":                             "sm_86*",
		"Orin (nvgpu),Jetson Nano":                     "sm_87* sm_53*",
		"Orin Nano,Jetson AGX Xavier":                  "sm_87* sm_72*",
		"NVIDIA GeForce GTX 1060 6GB,RTX 3080 12GB":    "sm_61* sm_86*",
		"NVIDIA RTX 5880 Ada Generation":               "sm_89*",
		"NVIDIA RTX PRO 6000 Blackwell Server Edition": "sm_120",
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

func TestProductImpliesPlatform(t *testing.T) {
	for name, want := range map[string]string{"NVIDIA GH200 480GB": "aarch64", "Orin (nvgpu)": "aarch64-linux-gnu-cuda_platform+jetson", "H200": ""} {
		if want != "" {
			want, _ = ParsePlatform(want)
		}
		if gpu, ok := cuda.ProductOf(name); !ok || gpu.Platform != want {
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
