package ai.rondo.internal.lower;

import ai.rondo.graph.Wire;
import java.util.List;

/** How one operator is written out. */
@FunctionalInterface
interface Lowering {
  /** Emits the nodes, and returns a value for each output, up to the last that the node names. */
  List<Wire> write(Site site);
}
