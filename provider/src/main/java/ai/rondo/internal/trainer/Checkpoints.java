package ai.rondo.internal.trainer;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.Envelope;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The bytes of a checkpoint. Version 1, big-endian:
 *
 * <pre>
 * "RNDC", int32 version
 * an ONNX model without nodes, whose metadata has
 *     model, settings     what a resumed run must share
 *     frozen              the patterns of the frozen weights; it may be absent
 *   and whose initializers are
 *     counts              int64 [3]: steps, pending batches, and the one value of "terms"
 *                         in a file that lacks that entry
 *     rate                double []
 *     value/P, updates/P, moment0/P, …   for each parameter P
 *     sum/P               its pending gradient, if there are pending batches
 *     terms               double [K]: the total weight of the pending terms of each of K losses
 *     sum1/P, …           the pending gradients of the losses after the first
 *     state/S             each carried state, by input name or, if hidden, by number (frames/K for past frames)
 *     note/N              whatever the caller added
 * int32 CRC-32 of all the above
 * </pre>
 */
public final class Checkpoints {
  private static final Envelope ENVELOPE = new Envelope("checkpoint", 0x524E4443, 1);

  /**
   * What a run of training keeps from its first step to its last.
   *
   * @param model the fingerprint of the model without its parameters' values
   * @param settings the training options, as text
   * @param frozen the patterns of the frozen weights, as text
   * @param stateKeys for each input that takes a carried state, the name that it is stored under
   * @param shareCount the number of parts that pending gradients come in
   */
  public record Run(
      String model,
      String settings,
      String frozen,
      Map<String, String> stateKeys,
      int shareCount) {}

  private final Map<String, String> properties;
  private final Map<String, Tensor> unread;
  private final Map<String, Tensor> notes;

  /** Decodes a checkpoint, which {@link #read} then takes apart once. */
  public Checkpoints(byte[] bytes) {
    Model stored = unwrap(bytes);
    properties = stored.metadata().properties();
    unread = new LinkedHashMap<>(stored.graph().initializers());
    notes = takeAll("note/");
  }

  /** Returns the checkpoint of a run, with the caller's own tensors as notes. */
  public static byte[] write(Run run, Progress progress, Map<String, Tensor> notes) {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    List<Share> shares = progress.pending();
    double[] terms = shares.stream().mapToDouble(Share::weight).toArray();
    tensors.put(
        "counts", Tensor.of(new long[] {progress.steps(), progress.pendingBatches(), 0}, 3));
    if (terms.length > 0) {
      tensors.put("terms", Tensor.of(terms, terms.length));
    }
    tensors.put("rate", Tensor.of(new double[] {progress.learningRate()}));
    for (Map.Entry<String, Parameter> entry : progress.parameters().entrySet()) {
      Parameter parameter = entry.getValue();
      tensors.put("value/" + entry.getKey(), parameter.value());
      tensors.put("updates/" + entry.getKey(), Tensor.of(new long[] {parameter.updates()}));
      for (int i = 0; i < parameter.moments().size(); i++) {
        tensors.put("moment" + i + "/" + entry.getKey(), parameter.moments().get(i));
      }
    }
    for (int i = 0; i < shares.size(); i++) {
      String prefix = sumPrefix(i);
      shares.get(i).sums().forEach((name, sum) -> tensors.put(prefix + name, sum));
    }
    for (Map.Entry<String, String> key : run.stateKeys().entrySet()) {
      if (progress.state().containsKey(key.getKey())) {
        tensors.put("state/" + key.getValue(), progress.state().get(key.getKey()));
      }
    }
    new TreeMap<>(notes).forEach((name, note) -> tensors.put("note/" + name, note));

    Graph graph = new Graph("checkpoint", List.of(), List.of(), tensors, List.of(), Extras.none());
    Map<String, String> properties =
        Map.of("model", run.model(), "settings", run.settings(), "frozen", run.frozen());
    Metadata metadata = new Metadata("Rondo", "", "", new TreeMap<>(properties));
    byte[] body = ModelFiles.toBytes(Model.of(graph, Schemas.MIN_OPSET).withMetadata(metadata));
    return ENVELOPE.seal(body.length, out -> out.put(body));
  }

  /** Returns the progress of a run, which must have the settings and parameters that are stored. */
  public Progress read(Run run, Progress start) {
    if (!run.settings().equals(properties.get("settings"))) {
      throw new InvalidDataException(
          "the checkpoint's settings are \"%s\", expected this run's \"%s\""
              .formatted(properties.get("settings"), run.settings()));
    }
    long[] counts = counts("counts", 3);
    double rate = take("rate", Tensor.zeros(ElementType.DOUBLE)).toDoubleArray()[0];
    if (rate < 0) {
      throw ENVELOPE.damaged("its learning rate is " + rate);
    }
    Map<String, Parameter> parameters = new LinkedHashMap<>(start.parameters());
    parameters.replaceAll(this::parameter);
    List<Share> shares = counts[1] > 0 ? shares(run, start, counts[2]) : List.of();
    Map<String, Tensor> states = states(run.stateKeys());
    if (!unread.isEmpty()) {
      throw ENVELOPE.damaged("it has no place for " + unread.keySet());
    }
    return new Progress(counts[0], rate, parameters, counts[1], shares, states);
  }

  /** Returns whether the checkpoint is of a run's model, and of its parameters. */
  public boolean isOf(Run run) {
    return run.model().equals(properties.get("model"));
  }

  /** Returns false if the checkpoint says that its run was given other patterns to freeze. */
  public boolean mayHaveFrozen(Run run) {
    return run.frozen().equals(properties.getOrDefault("frozen", run.frozen()));
  }

  /** Returns the caller's notes. */
  public Map<String, Tensor> notes() {
    return Collections.unmodifiableMap(notes);
  }

  /** Returns the names of the parameters that the checkpoint holds. */
  public List<String> parameters() {
    return unread.keySet().stream()
        .filter(name -> name.startsWith("value/"))
        .map(name -> name.substring("value/".length()))
        .toList();
  }

  private static String sumPrefix(int share) {
    return share == 0 ? "sum/" : "sum" + share + "/";
  }

  private static Model unwrap(byte[] bytes) {
    ByteBuffer in = ENVELOPE.open(bytes);
    try {
      // In memory, a one-byte element takes a long.
      return ModelFiles.read(
          Arrays.copyOfRange(bytes, in.position(), in.limit()), (long) Long.BYTES * bytes.length);
    } catch (RondoException e) {
      throw new InvalidDataException("the checkpoint is damaged: " + e.getMessage(), e);
    }
  }

  private Parameter parameter(String name, Parameter like) {
    List<Tensor> moments =
        IntStream.range(0, like.moments().size())
            .mapToObj(i -> take("moment" + i + "/" + name, like.value()))
            .toList();
    return new Parameter(
        take("value/" + name, like.value()), moments, counts("updates/" + name)[0]);
  }

  private List<Share> shares(Run run, Progress start, long count) {
    double[] terms =
        run.shareCount() > 1 || unread.containsKey("terms")
            ? take("terms", Tensor.zeros(ElementType.DOUBLE, run.shareCount())).toDoubleArray()
            : new double[] {(double) count};
    List<Share> shares = new ArrayList<>();
    for (double weight : terms) {
      if (weight < 0) {
        throw ENVELOPE.damaged("terms is " + Arrays.toString(terms));
      }
      String prefix = sumPrefix(shares.size());
      Map<String, Tensor> sums = start.weights();
      sums.replaceAll((name, value) -> take(prefix + name, value));
      shares.add(new Share(weight, sums));
    }
    return shares;
  }

  private Map<String, Tensor> states(Map<String, String> stateKeys) {
    Map<String, Tensor> stored = takeAll("state/");
    Map<String, Tensor> states = new TreeMap<>();
    if (stored.isEmpty()) {
      return states;
    }
    // A checkpoint may lack past frames, which then start empty.
    Set<String> expected = new HashSet<>(stateKeys.values());
    expected.removeIf(key -> key.startsWith(CarriedState.FRAMES) && !stored.containsKey(key));
    if (!stored.keySet().equals(expected)) {
      throw ENVELOPE.damaged(
          "it has the states " + stored.keySet() + ", expected " + stateKeys.values());
    }
    stateKeys.forEach((input, key) -> states.compute(input, (name, none) -> stored.get(key)));
    return states;
  }

  private long[] counts(String name, int... shape) {
    long[] counts = take(name, Tensor.zeros(ElementType.INT64, shape)).toLongArray();
    if (Arrays.stream(counts).anyMatch(count -> count < 0)) {
      throw ENVELOPE.damaged(name + " is " + Arrays.toString(counts));
    }
    return counts;
  }

  private Tensor take(String name, Tensor like) {
    Tensor tensor = unread.remove(name);
    if (tensor == null
        || tensor.type() != like.type()
        || !Arrays.equals(tensor.shape(), like.shape())) {
      throw ENVELOPE.damaged(
          name + " is " + (tensor == null ? "missing" : tensor) + ", expected " + like);
    }
    if (!Arrays.stream(tensor.toDoubleArray()).allMatch(Double::isFinite)) {
      throw ENVELOPE.damaged(name + " is not finite");
    }
    return tensor;
  }

  private Map<String, Tensor> takeAll(String prefix) {
    Map<String, Tensor> taken = new TreeMap<>();
    for (String name : List.copyOf(unread.keySet())) {
      if (name.startsWith(prefix)) {
        taken.put(name.substring(prefix.length()), unread.remove(name));
      }
    }
    return taken;
  }
}
