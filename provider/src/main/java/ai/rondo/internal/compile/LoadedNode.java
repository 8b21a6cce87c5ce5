package ai.rondo.internal.compile;

import ai.rondo.CustomOperator;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Node;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.ops.BuiltInOperators;
import ai.rondo.internal.plan.Failures;
import ai.rondo.internal.plan.InputTypes;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node on its way to an operator: shows the factory its attributes and constants. */
final class LoadedNode implements NodeDefinition {
  private final Node node;
  private final Environment environment;
  private final Function<String, @Nullable Tensor> constants;
  private final Predicate<String> used;
  private final @Nullable CustomOperator custom;
  private final @Nullable Schema schema;
  private final Attributes attributes;
  private final BitSet packed = new BitSet();
  private WeightFormat narrowest = WeightFormat.FLOAT32;

  LoadedNode(
      Node node,
      Map<String, Integer> opsets,
      Environment environment,
      Function<String, @Nullable Tensor> constants,
      Predicate<String> used) {
    this.node = node;
    this.environment = environment;
    this.constants = constants;
    this.used = used;
    this.custom = environment.operators().custom(node, opsets);
    this.schema = environment.operators().schema(node, opsets);
    this.attributes =
        new Attributes(node.attributes(), schema == null ? Map.of() : schema.attributes());
  }

  /** Makes the operator, and fails if that left an attribute unread. */
  Operator createOperator() {
    try {
      if (custom != null) {
        // Nothing promises that the same inputs give a user's operator the same outputs.
        return Operator.random(new UserOperator(custom, node));
      }
      Operator.Factory factory = BuiltInOperators.find(node.operator());
      if (factory == null || schema == null) {
        throw new UnsupportedModelException("the operator is not supported");
      }
      InputTypes.check(
          schema,
          inputCount(),
          input -> {
            Tensor constant = constant(input);
            return constant == null ? null : constant.type();
          });
      Operator operator = factory.create(this);
      if (!attributes.unread().isEmpty()) {
        throw new UnsupportedModelException(
            "attribute " + String.join(", ", attributes.unread()) + " is not supported");
      }
      return operator;
    } catch (InvalidDataException e) {
      // At load, all data comes from the model.
      throw new InvalidModelException(node.label() + ": " + e.getMessage(), e);
    } catch (RuntimeException | OutOfMemoryError e) {
      throw Failures.at(node.label(), e);
    }
  }

  @Nullable Schema schema() {
    return schema;
  }

  /** Returns whether the operator has packed an input and so no longer needs its elements. */
  boolean wasPacked(int input) {
    return packed.get(input);
  }

  /** Returns the narrowest format of the operator's weights. */
  WeightFormat narrowest() {
    return narrowest;
  }

  @Override
  public int version() {
    return Objects.requireNonNull(schema).version();
  }

  @Override
  public Attributes attributes() {
    return attributes;
  }

  @Override
  public Set<ElementType> outputTypes() {
    return Objects.requireNonNull(schema).outputs().get(0).types();
  }

  @Override
  public int inputCount() {
    return node.inputs().size();
  }

  @Override
  public int outputCount() {
    return node.outputs().size();
  }

  @Override
  public boolean has(int input) {
    return !node.input(input).isEmpty();
  }

  @Override
  public boolean names(int output) {
    return !node.output(output).isEmpty();
  }

  @Override
  public boolean wants(int output) {
    return names(output) && used.test(node.output(output));
  }

  @Override
  public @Nullable Tensor constant(int input) {
    return has(input) ? constants.apply(node.input(input)) : null;
  }

  @Override
  public <T> T packed(int input, Object key, Function<DenseTensor, T> pack) {
    packed.set(input);
    return environment
        .packCache()
        .get(DenseTensor.from(Objects.requireNonNull(constant(input))), key, pack);
  }

  @Override
  public WeightFormat formatOf(int input, int line, int depth, int columns) {
    Tensor weights = Objects.requireNonNull(constant(input));
    WeightFormat format = backend().formatFor(weights, line, depth, columns);
    narrowest = narrowest.orNarrower(format);
    return format;
  }

  @Override
  public Backend backend() {
    return environment.backend();
  }
}
