package validate

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
)

func TestCoversAgreesWithTryingEveryAddress(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() netip.Prefix {
		return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 0, 0, byte(random.IntN(16))}), 29+random.IntN(4)).Masked()
	}
	for range 2000 {
		network, ranges := draw(), make([]netip.Prefix, random.IntN(8))
		for i := range ranges {
			ranges[i] = draw()
		}
		want := true
		for address := network.Addr(); network.Contains(address); address = address.Next() {
			want = want && slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(address) })
		}
		if got := covers(ranges, network); got != want {
			t.Fatalf("covers(%v, %v) = %t", ranges, network, got)
		}
	}
}
