package dev.castellan.core.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.NodeSelectorTermBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class VolumeAffinityTest {
  @Test
  void eachOfThePodsTermsGetsTheVolumesZoneOnce() {
    PersistentVolume volume = volume(term(in("zone", "a")));
    Affinity restricted =
        VolumeAffinity.restrict(affinity(term(in("disk", "x")), term(in("cpu", "y"))), volume)
            .orElseThrow();
    assertThat(restricted)
        .isEqualTo(
            affinity(
                term(in("disk", "x"), in("zone", "a")), term(in("cpu", "y"), in("zone", "a"))));
    assertThat(VolumeAffinity.restrict(restricted, volume)).isEmpty();
  }

  @Test
  void aVolumeInTwoZonesKeepsBoth() {
    PersistentVolume volume = volume(term(in("zone", "a"), in("disk", "x")), term(in("zone", "b")));
    assertThat(VolumeAffinity.restrict(null, volume))
        .contains(affinity(term(in("zone", "a", "b"))));
  }

  @Test
  void aVolumeWithoutAffinityRestrictsOnlyByItsZoneLabel() {
    PersistentVolume volume = volume();
    assertThat(VolumeAffinity.restrict(null, volume)).isEmpty();
    volume.getMetadata().getLabels().put("topology.kubernetes.io/zone", "a");
    assertThat(VolumeAffinity.restrict(null, volume))
        .contains(affinity(term(in("topology.kubernetes.io/zone", "a"))));
  }

  private static PersistentVolume volume(NodeSelectorTerm... terms) {
    return new PersistentVolumeBuilder()
        .withNewMetadata()
        .addToLabels("team", "data")
        .endMetadata()
        .withNewSpec()
        .withNewNodeAffinity()
        .withRequired(new NodeSelector(List.of(terms)))
        .endNodeAffinity()
        .endSpec()
        .build();
  }

  private static Affinity affinity(NodeSelectorTerm... terms) {
    return new AffinityBuilder()
        .withNewNodeAffinity()
        .withRequiredDuringSchedulingIgnoredDuringExecution(new NodeSelector(List.of(terms)))
        .endNodeAffinity()
        .build();
  }

  private static NodeSelectorTerm term(NodeSelectorRequirement... requirements) {
    return new NodeSelectorTermBuilder().withMatchExpressions(requirements).build();
  }

  private static NodeSelectorRequirement in(String key, String... values) {
    return new NodeSelectorRequirement(key, "In", List.of(values));
  }
}
