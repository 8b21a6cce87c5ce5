package ai.rondo.internal.ops.shape;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class ShapeOperators {
  private ShapeOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "Cast" -> Cast::cast;
      case "CastLike" -> Cast::castLike;
      case "Compress" -> Compress::new;
      case "Concat" -> Concat::create;
      case "ConstantOfShape" -> Generators::constantOfShape;
      case "DepthToSpace" -> Blocks::depthToSpace;
      case "Expand" -> node -> Rearrangements::expand;
      case "EyeLike" -> Generators::eyeLike;
      case "Flatten" -> Views::flatten;
      case "Gather" -> Gather::slices;
      case "GatherElements" -> Gather::elements;
      case "GatherND" -> Gather::tuples;
      case "Identity" -> node -> Views::identity;
      case "NonZero" -> node -> Generators::nonZero;
      case "OneHot" -> Generators::oneHot;
      case "Pad" -> Pad::new;
      case "Range" -> Generators::range;
      case "Reshape" -> Views::reshape;
      case "ReverseSequence" -> Rearrangements::reverseSequence;
      case "ScatterElements" -> Scatter::elements;
      case "ScatterND" -> Scatter::tuples;
      case "Shape" -> Generators::shape;
      case "Size" -> node -> Generators::size;
      case "Slice" -> Slice::create;
      case "SpaceToDepth" -> Blocks::spaceToDepth;
      case "Split" -> Split::create;
      case "Squeeze" -> Views::squeeze;
      case "Tile" -> node -> Rearrangements::tile;
      case "Transpose" -> Rearrangements::transpose;
      case "Trilu" -> Rearrangements::trilu;
      case "Unsqueeze" -> Views::unsqueeze;
      default -> null;
    };
  }
}
