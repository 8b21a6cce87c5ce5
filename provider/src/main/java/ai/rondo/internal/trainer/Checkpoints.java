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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
   * What a checkpoint holds.
   *
   * @param model the fingerprint of the model without its parameters' values
   * @param settings the training options, as text
   * @param frozen the patterns of the frozen weights, as text
   * @param stateKeys for each input that takes a carried state, the name that it is stored under
   * @param shareCount the number of parts that pending gradients come in
   * @param progress what training has changed
   * @param notes the caller's own tensors
   */
  public record Content(
      String model,
      String settings,
      String frozen,
      Map<String, String> stateKeys,
      int shareCount,
      Progress progress,
      Map<String, Tensor> notes) {}

  private final Map<String, String> properties;
  private final Map<String, Tensor> unread;

  /** Decodes a checkpoint, which {@link #read} then takes apart once. */
  public Checkpoints(byte[] bytes) {
    Model stored = unwrap(bytes);
    properties = stored.metadata().properties();
    unread = new LinkedHashMap<>(stored.graph().initializers());
  }

  public static byte[] write(Content content) {
    Progress progress = content.progress();
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    List<Share> shares = progress.pending().shares();
    double[] terms = shares.stream().mapToDouble(Share::weight).toArray();
    tensors.put(
        "counts", Tensor.of(new long[] {progress.steps(), progress.pending().batches(), 0}, 3));
    if (terms.length > 0) {
      tensors.put("terms", Tensor.of(terms, terms.length));
    }
    tensors.put("rate", Tensor.of(new double[] {progress.learningRate()}));
    progress
        .parameters()
        .forEach(
            (name, parameter) -> {
              tensors.put("value/" + name, parameter.value());
              tensors.put("updates/" + name, Tensor.of(new long[] {parameter.updates()}));
              for (int i = 0; i < parameter.moments().size(); i++) {
                tensors.put("moment" + i + "/" + name, parameter.moments().get(i));
              }
            });
    for (int i = 0; i < shares.size(); i++) {
      String prefix = sumPrefix(i);
      shares.get(i).sums().forEach((name, sum) -> tensors.put(prefix + name, sum));
    }
    content
        .stateKeys()
        .forEach(
            (input, key) ->
                tensors.compute("state/" + key, (name, none) -> progress.state().get(input)));
    new TreeMap<>(content.notes()).forEach((name, note) -> tensors.put("note/" + name, note));

    Graph graph = new Graph("checkpoint", List.of(), List.of(), tensors, List.of(), Extras.none());
    Metadata metadata =
        new Metadata(
            "Rondo",
            "",
            "",
            new TreeMap<>(
                Map.of(
                    "model",
                    content.model(),
                    "settings",
                    content.settings(),
                    "frozen",
                    content.frozen())));
    byte[] body = ModelFiles.toBytes(Model.of(graph, Schemas.MIN_OPSET).withMetadata(metadata));
    return ENVELOPE.seal(body.length, out -> out.put(body));
  }

  /** Returns the content, which must have the same settings and parameters as another. */
  public Content read(Content like) {
    if (!like.settings().equals(properties.get("settings"))) {
      throw new InvalidDataException(
          "the checkpoint's settings are \""
              + properties.get("settings")
              + "\", expected this run's \""
              + like.settings()
              + "\"");
    }
    Content content =
        new Content(
            like.model(),
            like.settings(),
            like.frozen(),
            like.stateKeys(),
            like.shareCount(),
            progress(like),
            takeAll("note/"));
    if (!unread.isEmpty()) {
      throw ENVELOPE.damaged("it has no place for " + unread.keySet());
    }
    return content;
  }

  /** Returns whether the checkpoint is of the model, and of the parameters, of a fingerprint. */
  public boolean isOf(String fingerprint) {
    return fingerprint.equals(properties.get("model"));
  }

  /** Returns false if the checkpoint says that its run was given other patterns to freeze. */
  public boolean mayHaveFrozen(String patterns) {
    return patterns.equals(properties.getOrDefault("frozen", patterns));
  }

  /** Returns one of the caller's notes, before {@link #read} has taken them. */
  public Optional<Tensor> note(String name) {
    return Optional.ofNullable(unread.get("note/" + name));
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

  private Progress progress(Content like) {
    long[] counts = counts("counts", 3);
    double rate = take("rate", Tensor.zeros(ElementType.DOUBLE)).toDoubleArray()[0];
    if (rate < 0) {
      throw ENVELOPE.damaged("its learning rate is " + rate);
    }
    Map<String, Parameter> parameters = new LinkedHashMap<>();
    like.progress()
        .parameters()
        .forEach(
            (name, current) -> {
              List<Tensor> moments =
                  IntStream.range(0, current.moments().size())
                      .mapToObj(i -> take("moment" + i + "/" + name, current.value()))
                      .toList();
              parameters.put(
                  name,
                  new Parameter(
                      take("value/" + name, current.value()),
                      moments,
                      counts("updates/" + name)[0]));
            });
    List<Share> shares = counts[1] > 0 ? shares(like, counts[2]) : List.of();
    return new Progress(
        counts[0],
        rate,
        parameters,
        new Progress.Pending(counts[1], shares),
        states(like.stateKeys()));
  }

  private List<Share> shares(Content like, long count) {
    double[] terms =
        like.shareCount() > 1 || unread.containsKey("terms")
            ? take("terms", Tensor.zeros(ElementType.DOUBLE, like.shareCount())).toDoubleArray()
            : new double[] {(double) count};
    List<Share> shares = new ArrayList<>();
    for (double weight : terms) {
      if (weight < 0) {
        throw ENVELOPE.damaged("terms is " + Arrays.toString(terms));
      }
      String prefix = sumPrefix(shares.size());
      Map<String, Tensor> sums = like.progress().weights();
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
