package facts

import (
	"cmp"
	"slices"
	"strings"

	"clusterform/internal/release"
)

// The values of a network interface's InterfaceType. A plain one has none.
const (
	EFAInterface     = "efa"
	EFAOnlyInterface = "efa-only"
)

// Interface is a network interface that a node is launched with.
type Interface struct {
	Card, Device int
	Type         string
}

// Network is what decides a node's network interfaces.
type Network struct {
	Release *release.Release
	// Types are those that the node may be launched as, and FirstType names the first.
	Types     []InstanceType
	FirstType string
	// EFA says that the node uses EFA, in this Layout.
	EFA    bool
	Layout release.EFALayout
}

// Interfaces returns the primary interface, and then the others on the network cards that all the types have.
func (n Network) Interfaces() []Interface {
	cards := slices.Clone(slices.MinFunc(n.Types, func(a, b InstanceType) int { return len(a.NetworkCards) - len(b.NetworkCards) }).NetworkCards)
	if n.Release.Has(release.Since("3.15.0")) {
		slices.SortStableFunc(cards, func(a, b NetworkCard) int { return cmp.Compare(a.Index, b.Index) })
	}
	interfaces, combined := []Interface{{}}, n.Layout == release.EFACombined
	switch {
	case !n.EFA || !n.firstCardHasEFA(len(cards)):
	case combined || len(cards) == 0 || cards[0].MaxInterfaces < 2:
		interfaces[0].Type = EFAInterface
	default:
		interfaces = append(interfaces, Interface{Device: 1, Type: EFAOnlyInterface})
	}
	for _, card := range cards[min(1, len(cards)):] {
		next := Interface{Card: card.Index, Device: 1}
		if card.MaxInterfaces == 1 {
			next.Device = 0
		}
		// An Ultraserver's odd cards carry nothing but EFA.
		switch noIP := n.ultraserver() && card.Index%2 == 1; {
		case n.EFA && combined && !noIP:
			next.Type = EFAInterface
		case n.EFA:
			next.Type = EFAOnlyInterface
		case noIP:
			continue
		}
		interfaces = append(interfaces, next)
	}
	return interfaces
}

// firstCardHasEFA goes by EC2's count of EFA interfaces. The releases from before efa-only interfaces go by the family.
func (n Network) firstCardHasEFA(cards int) bool {
	if n.Release.EFA == release.EFACombined {
		return !n.ultraserver()
	}
	return slices.MinFunc(n.Types, func(a, b InstanceType) int { return a.MaxEFAInterfaces - b.MaxEFAInterfaces }).MaxEFAInterfaces == cards
}

func (n Network) ultraserver() bool { return strings.HasPrefix(n.FirstType, UltraserverFamily+".") }
