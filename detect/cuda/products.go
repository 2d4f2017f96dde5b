package cuda

import (
	"strings"
)

// GPU is a GPU that the user named.
type GPU struct {
	// Model is one word that [ProductOf] reads again, such as V100 or RTX4090. It is "" for a bare capability.
	Model      string
	Capability Version
	// IsDesktop reports a product that is known not to be of the data-centre line.
	IsDesktop bool
	// Platform is the triplet of the only machines that have the product, or "".
	Platform string
}

// product is a line of NVIDIA's products with one compute capability.
type product struct {
	capability Version
	names      string
	desktop    bool
	platform   string
}

const (
	armServer = "aarch64-linux-gnu-cuda_platform+sbsa"
	jetson    = "aarch64-linux-gnu-cuda_platform+jetson"
)

// products follows NVIDIA's list of CUDA GPUs.
var products = []product{
	{capability: V(3, 5), names: "K20 K40"},
	{capability: V(3, 7), names: "K80"},
	{capability: V(5, 0), names: "M10"},
	{capability: V(5, 2), names: "M4 M6 M40 M60"},
	{capability: V(6, 0), names: "P100"},
	{capability: V(6, 1), names: "P4 P6 P40"},
	{capability: V(7, 0), names: "V100"},
	{capability: V(7, 5), names: "T4"},
	{capability: V(8, 0), names: "A30 A100 A800"},
	{capability: V(8, 6), names: "A2 A10 A16 A40"},
	{capability: V(8, 9), names: "L2 L4 L20 L40 L40S"},
	{capability: V(9, 0), names: "H20 H100 H200 H800"},
	{capability: V(9, 0), names: "GH200", platform: armServer},
	{capability: V(10, 0), names: "B100 B200"},
	{capability: V(10, 0), names: "GB200", platform: armServer},
	{capability: V(10, 3), names: "B300"},
	{capability: V(10, 3), names: "GB300", platform: armServer},
	{capability: V(10, 7), names: "Rubin"},

	{capability: V(5, 2), names: "M4000 M5000 M6000", desktop: true},
	{capability: V(6, 0), names: "GP100", desktop: true},
	{capability: V(6, 1), names: "P400 P600 P620 P1000 P2000 P2200 P4000 P5000 P6000 TitanXp", desktop: true},
	{capability: V(7, 0), names: "GV100 TitanV", desktop: true},
	{capability: V(7, 5), names: "T400 T500 T550 T600 T1000 T1200 T2000 TitanRTX RTX8000", desktop: true},
	{capability: V(8, 6), names: "A400 A500 A1000 A2000 A3000 A4000 A4500 A5000 A5500 A6000", desktop: true},
	{capability: V(12, 1), names: "GB10", desktop: true, platform: armServer},

	{capability: V(11, 0), names: "Thor", desktop: true, platform: jetson},
	{capability: V(8, 7), names: "Orin", desktop: true, platform: jetson},
	{capability: V(7, 2), names: "Xavier", desktop: true, platform: jetson},
	{capability: V(6, 2), names: "TX2", desktop: true, platform: jetson},
	{capability: V(5, 3), names: "TX1 Nano", desktop: true, platform: jetson},
}

// architectures gives the capabilities of an architecture's cards. Its name alone is clear if it has one.
var architectures = map[string][]Version{
	"kepler":    {V(3, 0), V(3, 5), V(3, 7)},
	"maxwell":   {V(5, 0), V(5, 2)},
	"pascal":    {V(6, 0), V(6, 1)},
	"volta":     {V(7, 0)},
	"turing":    {V(7, 5)},
	"ampere":    {V(8, 0), V(8, 6)},
	"ada":       {V(8, 9)},
	"lovelace":  {V(8, 9)},
	"hopper":    {V(9, 0)},
	"blackwell": {V(10, 0), V(10, 3), V(12, 0), V(12, 1)},
}

// Blackwells is what that word means by itself: the B200, and the RTX line, whose names carry it.
var Blackwells = []GPU{{Capability: V(10, 0)}, {Capability: V(12, 0)}}

// geForceSeries gives the compute capability by a GeForce's series: 40 for the RTX 4090.
var geForceSeries = map[int]Version{
	9: V(5, 2), 10: V(6, 1), 16: V(7, 5), 20: V(7, 5), 30: V(8, 6), 40: V(8, 9), 50: V(12, 0),
}

// olderOrNewer lists the GeForces whose chip is not that of their series.
var olderOrNewer = map[string]Version{
	"930m": V(5, 0), "930mx": V(5, 0), "940m": V(5, 0), "940mx": V(5, 0), "950m": V(5, 0), "960m": V(5, 0), "2050": V(8, 6),
}

// GPUNames lists the names of products that --gpu takes as one word.
func GPUNames() []string {
	names := []string{"Blackwell"}
	for _, line := range products {
		names = append(names, strings.Fields(line.names)...)
	}
	return names
}
