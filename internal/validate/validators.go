package validate

type offline struct {
	name string
	run  func(*check)
}

type online struct {
	name string
	run  func(*probe)
}

func offlineValidators() []offline { return nil }

func onlineValidators() []online {
	return []online{{"SubnetsValidator", func(p *probe) {
		_, err := p.aws.Subnet(p.Config.HeadNode.Networking.SubnetID)
		p.found(p.Config.HeadNode.Networking.Path("SubnetId"), err)
	}}}
}
