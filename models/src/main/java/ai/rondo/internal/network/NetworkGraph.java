package ai.rondo.internal.network;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.portable.PortableForms;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A network being written, layer by layer. Inside it, sequences are always time-first. */
public final class NetworkGraph extends Emitter {
  private static final int OPSET = 17;

  private final Random random;
  private final Set<String> toNormalize;
  private final Set<String> weightNames = new LinkedHashSet<>();
  private final Map<String, Integer> layerCounts = new HashMap<>();

  /** Starts a graph in which the named weights are normalised. */
  public NetworkGraph(long seed, Set<String> toNormalize) {
    super(new GraphBuilder("network", OPSET));
    this.random = new Random(seed);
    this.toNormalize = toNormalize;
  }

  /** Returns a model with a description and properties. */
  public static Model described(Model model, String description, Map<String, String> properties) {
    Metadata own = model.metadata();
    return model.withMetadata(
        new Metadata(own.producerName(), own.producerVersion(), description, properties));
  }

  public Random random() {
    return random;
  }

  /** Names the layers of one kind: {@code linear}, {@code linear2}, … */
  public String nextName(String kind) {
    int count = layerCounts.merge(kind, 1, Integer::sum);
    return count == 1 ? kind : kind + count;
  }

  /** Adds matrices, one after another, as a weight of the given shape that may be normalised. */
  public Wire weight(String name, List<Weight> given, int... shape) {
    weightNames.add(name);
    List<Weight> parts =
        toNormalize.contains(name)
            ? given.stream().map(part -> part.normalized(name)).toList()
            : given;
    if (parts.stream().allMatch(part -> part.gains() == null)) {
      return graph().constant(name, Weight.join(parts, shape));
    }
    List<Wire> wires = new ArrayList<>();
    for (Weight part : parts) {
      wires.add(matrix(wires.isEmpty() ? name : name + "_reverse", part));
    }
    Wire joined = concat(0, wires);
    return shape.length == 2
        ? joined
        : joined.reshape(Arrays.stream(shape).asLongStream().toArray());
  }

  private Wire matrix(String name, Weight weight) {
    Tensor gains = weight.gains();
    if (gains == null) {
      return graph().constant(name, weight.values());
    }
    Wire directions = graph().constant(name + "_v", weight.values());
    Map<String, Attribute> axis = Map.of("axis", Attribute.of(weight.gainAxis()));
    return directions.apply(Domains.own("WeightNorm"), axis, graph().constant(name + "_g", gains));
  }

  /** Adds a Dropout node, which does nothing until a trainer turns it on. */
  public Wire dropout(Wire value, float ratio) {
    return ratio == 0 ? value : value.apply("Dropout", scalar(ratio, ElementType.FLOAT));
  }

  /** Returns the model, with portable functions for the nodes of Rondo's own. */
  public Model finish() {
    for (String name : toNormalize) {
      if (!weightNames.contains(name)) {
        throw new InvalidDataException(
            "there is no weight \""
                + name
                + "\" to normalise, expected one of "
                + String.join(", ", weightNames));
      }
    }
    return PortableForms.attach(graph().buildModel());
  }
}
