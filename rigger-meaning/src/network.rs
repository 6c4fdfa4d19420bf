//! BERT's layers, on rten's kernels.
//!
//! Activations have a row for each feature and a column for each token. So the weights multiply them
//! just as they lie in the file, and several texts stand side by side with no padding between them.

use std::ops::Range;

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Softmax};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::weights::Weights;

/// The kernels work on this many columns at once, and are slower on fewer.
const TILE: usize = 16;

/// With the names that `config.json` has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    #[serde(default = "usual_epsilon")]
    pub layer_norm_eps: f32,
    /// Whether a text's vector is that of its first token, and not the mean of all.
    #[serde(default)]
    pub pools_first: bool,
}

fn usual_epsilon() -> f32 {
    1e-12
}

/// A linear map, or the scales of a normalisation.
struct Affine<'a> {
    weight: &'a [f32],
    bias: &'a [f32],
}

struct Layer<'a> {
    query: Affine<'a>,
    key: Affine<'a>,
    value: Affine<'a>,
    attended: Affine<'a>,
    first_norm: Affine<'a>,
    widen: Affine<'a>,
    narrow: Affine<'a>,
    second_norm: Affine<'a>,
}

pub(crate) struct Network<'a> {
    shape: &'a Shape,
    words: &'a [f32],
    positions: &'a [f32],
    segments: &'a [f32],
    norm: Affine<'a>,
    layers: Vec<Layer<'a>>,
}

impl<'a> Network<'a> {
    pub fn new(shape: &'a Shape, weights: &Weights<'a>) -> Result<Self> {
        let Shape {
            hidden_size: size,
            intermediate_size: wide,
            num_attention_heads: heads,
            ..
        } = *shape;
        if size == 0 || wide == 0 || !size.is_multiple_of(heads) {
            return Err(Error::Unsupported("its sizes do not fit each other".into()));
        }
        let affine = |name: &str, rows: Option<usize>, width| {
            Ok::<_, Error>(Affine {
                weight: weights.matrix(&format!("{name}.weight"), rows.unwrap_or(1), width)?,
                bias: weights.matrix(&format!("{name}.bias"), 1, rows.unwrap_or(width))?,
            })
        };
        let layer = |number| {
            let part = |name: &str, rows, width| {
                affine(&format!("encoder.layer.{number}.{name}"), rows, width)
            };
            Ok(Layer {
                query: part("attention.self.query", Some(size), size)?,
                key: part("attention.self.key", Some(size), size)?,
                value: part("attention.self.value", Some(size), size)?,
                attended: part("attention.output.dense", Some(size), size)?,
                first_norm: part("attention.output.LayerNorm", None, size)?,
                widen: part("intermediate.dense", Some(wide), size)?,
                narrow: part("output.dense", Some(size), wide)?,
                second_norm: part("output.LayerNorm", None, size)?,
            })
        };
        Ok(Self {
            shape,
            words: weights.rows("embeddings.word_embeddings.weight", size)?,
            positions: weights.rows("embeddings.position_embeddings.weight", size)?,
            segments: weights.rows("embeddings.token_type_embeddings.weight", size)?,
            norm: affine("embeddings.LayerNorm", None, size)?,
            layers: (0..shape.num_hidden_layers)
                .map(layer)
                .collect::<Result<_>>()?,
        })
    }

    /// One vector for each text, of any length.
    pub fn run(&self, texts: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        let mut spans = Vec::<Range<usize>>::new();
        for tokens in texts {
            let start = spans.last().map_or(0, |span| span.end);
            spans.push(start..start + tokens.len());
        }
        let columns = spans
            .last()
            .map_or(1, |span| span.end)
            .next_multiple_of(TILE);
        let pass = Pass {
            shape: self.shape,
            gemm: GemmExecutor::new(),
            columns,
            spans,
        };
        let mut state = self.embedded(texts, columns)?;
        pass.normalise(&mut state, &self.norm);
        let mut scratch = Scratch::default();
        for layer in &self.layers {
            pass.layer(layer, &mut state, &mut scratch)?;
        }
        Ok(pass
            .spans
            .iter()
            .map(|span| pass.pooled(&state, span.clone()))
            .collect())
    }

    fn embedded(&self, texts: &[&[u32]], columns: usize) -> Result<Vec<f32>> {
        let size = self.shape.hidden_size;
        let mut state = vec![0.0; size * columns];
        let tokens = texts.iter().flat_map(|tokens| tokens.iter().enumerate());
        for (column, (position, token)) in tokens.enumerate() {
            let word = self.words.chunks(size).nth(*token as usize);
            let (word, place) = word
                .zip(self.positions.chunks(size).nth(position))
                .ok_or_else(|| Error::damaged("its vocabulary does not fit its weights"))?;
            for feature in 0..size {
                state[feature * columns + column] =
                    word[feature] + place[feature] + self.segments[feature];
            }
        }
        Ok(state)
    }
}

#[derive(Default)]
struct Scratch {
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
    wide: Vec<f32>,
}

/// Some texts on their way through the layers.
struct Pass<'a> {
    shape: &'a Shape,
    gemm: GemmExecutor,
    columns: usize,
    /// The columns of each text.
    spans: Vec<Range<usize>>,
}

impl Pass<'_> {
    fn layer(&self, layer: &Layer, state: &mut Vec<f32>, scratch: &mut Scratch) -> Result<()> {
        const REPLACE: f32 = 0.0;
        const ADD: f32 = 1.0;
        self.apply(&layer.query, state, &mut scratch.queries, REPLACE)?;
        self.apply(&layer.key, state, &mut scratch.keys, REPLACE)?;
        self.apply(&layer.value, state, &mut scratch.values, REPLACE)?;
        self.attend(scratch)?;
        self.apply(&layer.attended, &scratch.queries, state, ADD)?;
        self.normalise(state, &layer.first_norm);
        self.apply(&layer.widen, state, &mut scratch.wide, REPLACE)?;
        Gelu {}.map_mut(&mut scratch.wide);
        self.apply(&layer.narrow, &scratch.wide, state, ADD)?;
        self.normalise(state, &layer.second_norm);
        Ok(())
    }

    fn multiply(
        &self,
        left: Matrix,
        right: Matrix,
        product: &mut [f32],
        options: GemmOptions<f32, f32, f32>,
    ) -> Result<()> {
        let done = self.gemm.gemm(
            product,
            GemmInputA::Unpacked(left),
            GemmInputB::Unpacked(right),
            options,
        );
        done.map_err(Error::damaged)
    }

    /// `kept` is the part of the old output that stays.
    fn apply(
        &self,
        linear: &Affine,
        input: &[f32],
        output: &mut Vec<f32>,
        kept: f32,
    ) -> Result<()> {
        let features = input.len() / self.columns;
        output.resize(linear.bias.len() * self.columns, 0.0);
        let weight = Matrix::from_data([linear.bias.len(), features], linear.weight);
        let options = GemmOptions {
            beta: kept,
            bias: Some(BiasVector::Column(linear.bias)),
            ..GemmOptions::default()
        };
        self.multiply(
            weight,
            Matrix::from_data([features, self.columns], input),
            output,
            options,
        )
    }

    /// Leaves the result in the place of the queries.
    fn attend(
        &self,
        Scratch {
            queries,
            keys,
            values,
            ..
        }: &mut Scratch,
    ) -> Result<()> {
        let depth = self.shape.hidden_size / self.shape.num_attention_heads;
        let mut scores = Vec::new();
        let mut mixed = Vec::new();
        for head in 0..self.shape.num_attention_heads {
            for span in &self.spans {
                let start = head * depth * self.columns + span.start;
                let block = |all| {
                    Matrix::from_slice_with_strides([depth, span.len()], all, [self.columns, 1])
                        .map_err(Error::damaged)
                };
                scores.resize(span.len() * span.len(), 0.0);
                mixed.resize(depth * span.len(), 0.0);
                let scaled = GemmOptions {
                    alpha: (depth as f32).sqrt().recip(),
                    ..GemmOptions::default()
                };
                self.multiply(
                    block(&queries[start..])?.transposed(),
                    block(&keys[start..])?,
                    &mut scores,
                    scaled,
                )?;
                for row in scores.chunks_mut(span.len()) {
                    Softmax::new_mut(row).dispatch();
                }
                let shares = Matrix::from_data([span.len(), span.len()], &scores[..]);
                self.multiply(
                    block(&values[start..])?,
                    shares.transposed(),
                    &mut mixed,
                    GemmOptions::default(),
                )?;
                for (row, mixed) in queries[start..]
                    .chunks_mut(self.columns)
                    .zip(mixed.chunks(span.len()))
                {
                    row[..span.len()].copy_from_slice(mixed);
                }
            }
        }
        Ok(())
    }

    fn normalise(&self, state: &mut [f32], norm: &Affine) {
        let share = (self.shape.hidden_size as f32).recip();
        let mut means = vec![0.0; self.columns];
        for row in state.chunks(self.columns) {
            for (mean, value) in means.iter_mut().zip(row) {
                *mean += value * share;
            }
        }
        let mut variances = vec![self.shape.layer_norm_eps; self.columns];
        for row in state.chunks_mut(self.columns) {
            for ((value, mean), variance) in row.iter_mut().zip(&means).zip(&mut variances) {
                *value -= mean;
                *variance += *value * *value * share;
            }
        }
        let scales: Vec<f32> = variances
            .iter()
            .map(|variance| variance.sqrt().recip())
            .collect();
        for ((row, weight), bias) in state
            .chunks_mut(self.columns)
            .zip(norm.weight)
            .zip(norm.bias)
        {
            for (value, scale) in row.iter_mut().zip(&scales) {
                *value = *value * scale * weight + bias;
            }
        }
    }

    fn pooled(&self, state: &[f32], mut span: Range<usize>) -> Vec<f32> {
        if self.shape.pools_first {
            span.end = span.start + 1;
        }
        state
            .chunks(self.columns)
            .map(|row| row[span.clone()].iter().sum())
            .collect()
    }
}
