package ai.rondo.internal.lower;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;

/**
 * onnxruntime's products whose weights [N, K] have a few bits each, packed into bytes, and a scale
 * for each block. The nodes that unpack them read only constants, and so are folded at load.
 */
final class PackedProducts {
  /** What the codes of MatMulBnb4 stand for, by its {@code quant_type}: FP4 and NF4. */
  private static final float[][] CODES = {
    {
      0, 1f / 192, 2f / 3, 1, 1f / 3, 1f / 2, 1f / 6, 1f / 4, -0f, -1f / 192, -2f / 3, -1, -1f / 3,
      -1f / 2, -1f / 6, -1f / 4
    },
    {
      -1,
      -0.6961928f,
      -0.52507305f,
      -0.3949175f,
      -0.28444138f,
      -0.18477343f,
      -0.091050036f,
      0,
      0.0795803f,
      0.1609302f,
      0.2461123f,
      0.33791524f,
      0.44070983f,
      0.562617f,
      0.72295684f,
      1
    }
  };

  private PackedProducts() {}

  /** MatMulNBits: each row has blocks of its own, and a weight is (level − zero) · scale. */
  static List<Wire> linear(Site site) {
    int bits = (int) site.choice("bits", 2, 4, 8);
    int rows = site.attributes().getSize("N", 1);
    int depth = site.attributes().getSize("K", 1);
    Wire levels = site.slice(fields(site, site.x(1), bits, true).reshape(rows, -1), 1, 0, depth);
    Wire zeros = site.scalarLike(1 << (bits - 1), 2);
    if (site.has(3)) {
      ElementType type = site.elementType(3);
      if (type == null) {
        throw new UnsupportedModelException(
            "the type of zero_points cannot be told, expected an initializer or a declared input");
      }
      Wire given = type == ElementType.UINT8 ? fields(site, site.x(3), bits, true) : site.x(3);
      zeros = byWeight(site, site.castLike(given, site.x(2)), rows, depth);
    }
    Wire weights =
        site.castLike(levels, site.x(2)).sub(zeros).mul(byWeight(site, site.x(2), rows, depth));
    return List.of(site.plusOptional(site.x(0).matMul(weights.transpose(1, 0)), 5));
  }

  /** Gives each weight its block's value. The input {@code g_idx} may say which block that is. */
  private static Wire byWeight(Site site, Wire byBlock, int rows, int depth) {
    Wire spread =
        site.has(4)
            ? byBlock.reshape(rows, -1).apply("Gather", Map.of("axis", Attribute.of(1)), site.x(4))
            : repeated(site, byBlock).reshape(rows, -1);
    return site.slice(spread, 1, 0, depth);
  }

  /** MatMulBnb4: the blocks run on across rows, and a weight is its code's value times a scale. */
  static List<Wire> coded(Site site) {
    site.choice("transB", 1);
    Tensor table = Tensor.of(CODES[(int) site.choice("quant_type", 0, 1)], 16);
    int rows = site.attributes().getSize("N", 1);
    int depth = site.attributes().getSize("K", 1);
    long count = (long) rows * depth;
    Wire codes = site.slice(fields(site, site.x(1), 4, false).reshape(-1), 0, 0, count);
    Wire values =
        site.graph().constant("codes", table).apply("Gather", site.cast(codes, ElementType.INT64));
    Wire scales = site.slice(repeated(site, site.x(2)).reshape(-1), 0, 0, count);
    Wire weights = site.castLike(values, scales).mul(scales).reshape(rows, depth);
    return List.of(site.x(0).matMul(weights.transpose(1, 0)));
  }

  /** Repeats each value for a block. It is a Mul, which is folded however large its result is. */
  private static Wire repeated(Site site, Wire byBlock) {
    Wire size = site.graph().ints(site.attributes().getSize("block_size", 1));
    return byBlock
        .reshape(-1, 1)
        .mul(site.castLike(site.filled(size, 1, ElementType.FLOAT), byBlock));
  }

  /** Cuts bytes into fields of so many bits, and returns those as floats, a row for each byte. */
  private static Wire fields(Site site, Wire bytes, int bits, boolean lowestFirst) {
    float[] units = new float[Byte.SIZE / bits];
    for (int i = 0; i < units.length; i++) {
      units[lowestFirst ? i : units.length - 1 - i] = 1 << (i * bits);
    }
    Wire divisors = site.graph().constant("units", Tensor.of(units, units.length));
    Wire shifted = site.cast(bytes, ElementType.FLOAT).reshape(-1, 1).div(divisors).apply("Floor");
    Wire range = site.scalar(1 << bits, ElementType.FLOAT);
    return shifted.sub(shifted.div(range).apply("Floor").mul(range));
  }
}
