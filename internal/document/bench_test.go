package document_test

import (
	"fmt"
	"testing"

	"clusterform/internal/document"
)

// BenchmarkDocument reads and writes the queues of a large cluster, and ten times as many.
func BenchmarkDocument(b *testing.B) {
	const queue = `
- Name: queue%d
  Networking: {SubnetIds: [subnet-0123456789abcdef0]}
  ComputeResources: [{Name: small, InstanceType: c5.xlarge, MinCount: 0, MaxCount: 100, SpotPrice: 0.25}]`
	for _, queues := range []int{50, 500} {
		var yamlText []byte
		for i := range queues {
			yamlText = fmt.Appendf(yamlText, queue, i)
		}
		doc := parse(b, string(yamlText))
		jsonText := doc.JSON()
		run := func(name string, step func() error) {
			b.Run(fmt.Sprintf("%s/queues=%d", name, queues), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := step(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("ReadJSON", func() error { _, err := document.ParseJSON(jsonText); return err })
		run("ReadYAML", func() error { _, err := document.Parse(yamlText); return err })
		run("WriteJSON", func() error { doc.JSON(); return nil })
		run("WriteYAML", func() error { _, err := doc.YAML(); return err })
	}
}
