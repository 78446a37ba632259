//! Features and their dimensions.

use super::*;

interfaces! {
    interface Feature = IFeature {
        get Name() -> String;
        put SetName as Name(value: &str) -> ();
        method GetID() -> i32;
        method GetTypeName2() -> String;
        method GetNextFeature() -> Option<Feature>;
        method GetFirstSubFeature() -> Option<Feature>;
        method GetNextSubFeature() -> Option<Feature>;
        method GetParents() -> Vec<Feature>;
        method GetChildren() -> Vec<Feature>;
        method GetFaces() -> Vec<Face>;
        method GetSpecificFeature2() -> Any;
        method GetErrorCode2(IsWarning: &mut bool) -> swFeatureError_e;
        method IsSuppressed2(Config_opt: swInConfigurationOpts_e, Config_names: Unused) -> Vec<bool>;
        method SetSuppression2(SuppressionState: swFeatureSuppressionAction_e, Config_opt: swInConfigurationOpts_e,
            Config_names: Unused) -> ();
        method Select2(Append: bool, Mark: i32) -> bool;
        method GetFirstDisplayDimension() -> Option<DisplayDimension>;
        method GetNextDisplayDimension(DispIn: &DisplayDimension) -> Option<DisplayDimension>;
    }

    interface RefPlane = IRefPlane {
        get Transform() -> Transform;
    }

    interface RefAxis = IRefAxis {
        method GetRefAxisParams() -> Numbers<6>;
    }

    interface DisplayDimension = IDisplayDimension {
        method GetDimension2(Index: i32) -> Dimension;
        method GetAnnotation() -> Annotation;
        method SetPrecision3(Primary: i32, Dual: swDimensionPrecisionSettings_e,
            PrimaryTol: swDimensionPrecisionSettings_e, DualTol: swDimensionPrecisionSettings_e) -> ();
    }

    interface Dimension = IDimension {
        get FullName() -> String;
        method GetType() -> swDimensionParamType_e;
        method GetSystemValue3(WhichConfigurations: swInConfigurationOpts_e, Config_names: Unused) -> Numbers<1>;
        method SetSystemValue3(NewValue: f64, WhichConfigurations: swSetValueInConfiguration_e,
            Config_names: Unused) -> swSetValueReturnStatus_e;
    }

    // What these return does not prove success, so the tree and the volume are looked at instead.
    interface FeatureManager = IFeatureManager {
        method InsertMirrorFeature2(BMirrorBody: bool, BGeometryPattern: bool, BMerge: bool, BKnit: bool,
            ScopeOptions: swFeatureScope_e) -> ();
    }
    by_name {
        FeatureExtrusion3 {
            Sd: bool, Flip: bool, Dir: bool, T1: swEndConditions_e, T2: swEndConditions_e, D1: Mm, D2: Mm,
            Dchk1: bool, Dchk2: bool, Ddir1: bool, Ddir2: bool, Dang1: Degrees, Dang2: Degrees,
            OffsetReverse1: bool, OffsetReverse2: bool, TranslateSurface1: bool, TranslateSurface2: bool,
            Merge: bool, UseFeatScope: bool, UseAutoSelect: bool,
            T0: swStartConditions_e, StartOffset: Mm, FlipStartOffset: bool,
        } -> ();
        FeatureCut4 {
            Sd: bool, Flip: bool, Dir: bool, T1: swEndConditions_e, T2: swEndConditions_e, D1: Mm, D2: Mm,
            Dchk1: bool, Dchk2: bool, Ddir1: bool, Ddir2: bool, Dang1: Degrees, Dang2: Degrees,
            OffsetReverse1: bool, OffsetReverse2: bool, TranslateSurface1: bool, TranslateSurface2: bool,
            NormalCut: bool, UseFeatScope: bool, UseAutoSelect: bool, AssemblyFeatureScope: bool,
            AutoSelectComponents: bool, PropagateFeatureToParts: bool,
            T0: swStartConditions_e, StartOffset: Mm, FlipStartOffset: bool, OptimizeGeometry: bool,
        } -> ();
        FeatureRevolve2 {
            SingleDir: bool, IsSolid: bool, IsThin: bool, IsCut: bool, ReverseDir: bool,
            BothDirectionUpToSameEntity: bool, Dir1Type: swEndConditions_e, Dir2Type: swEndConditions_e,
            Dir1Angle: Degrees, Dir2Angle: Degrees, OffsetReverse1: bool, OffsetReverse2: bool,
            OffsetDistance1: Mm, OffsetDistance2: Mm, ThinType: i32, ThinThickness1: Mm, ThinThickness2: Mm,
            Merge: bool, UseFeatScope: bool, UseAutoSelect: bool,
        } -> ();
        InsertProtrusionSwept4 {
            Propagate: bool, Alignment: bool, TwistCtrlOption: swTwistControlType_e, KeepTangency: bool,
            BAdvancedSmoothing: bool, StartMatchingType: i32, EndMatchingType: i32,
            IsThinBody: bool, Thickness1: Mm, Thickness2: Mm, ThinType: i32, PathAlign: i32,
            Merge: bool, UseFeatScope: bool, UseAutoSelect: bool, TwistAngle: Degrees, BMergeSmoothFaces: bool,
            CircularProfile: bool, CircularProfileDiameter: Mm, Direction: i32,
        } -> ();
        InsertCutSwept5 {
            Propagate: bool, Alignment: bool, TwistCtrlOption: swTwistControlType_e, KeepTangency: bool,
            BAdvancedSmoothing: bool, StartMatchingType: i32, EndMatchingType: i32,
            IsThinBody: bool, Thickness1: Mm, Thickness2: Mm, ThinType: i32, PathAlign: i32,
            UseFeatScope: bool, UseAutoSelect: bool, TwistAngle: Degrees, BMergeSmoothFaces: bool,
            AssemblyFeatureScope: bool, AutoSelectComponents: bool, PropagateFeatureToParts: bool,
            CircularProfile: bool, CircularProfileDiameter: Mm, Direction: i32,
        } -> ();
        InsertProtrusionBlend2 {
            Closed: bool, KeepTangency: bool, ForceNonRational: bool, TessToleranceFactor: f64,
            StartMatchingType: i16, EndMatchingType: i16, StartTangentLength: f64, EndTangentLength: f64,
            StartTangentDir: bool, EndTangentDir: bool, IsThinBody: bool, Thickness1: Mm, Thickness2: Mm,
            ThinType: i16, Merge: bool, UseFeatScope: bool, UseAutoSelect: bool, GuideCurveInfluence: i32,
        } -> ();
        InsertCutBlend {
            Closed: bool, KeepTangency: bool, ForceNonRational: bool, TessToleranceFactor: f64,
            StartMatchingType: i16, EndMatchingType: i16, IsThinBody: bool, Thickness1: Mm, Thickness2: Mm,
            ThinType: i16, UseFeatScope: bool, UseAutoSelect: bool,
        } -> ();
        FeatureFillet3 {
            Options: swFeatureFilletOptions_e, R1: Mm, R2: Mm, Rho: f64, Ftyp: swFeatureFilletType_e,
            OverflowType: i32, ConicRhoType: i32, Radii: Unused, Dist2Arr: Unused, RhoArr: Unused,
            SetBackDistances: Unused, PointRadiusArray: Unused, PointDist2Array: Unused, PointRhoArray: Unused,
        } -> ();
        InsertFeatureChamfer {
            Options: swFeatureChamferOption_e, ChamferType: swChamferType_e, Width: Mm, Angle: Degrees,
            OtherDist: Mm, VertexChamDist1: Mm, VertexChamDist2: Mm, VertexChamDist3: Mm,
        } -> ();
        FeatureLinearPattern5 {
            Num1: i32, Spacing1: Mm, Num2: i32, Spacing2: Mm, FlipDir1: bool, FlipDir2: bool,
            DName1: String, DName2: String, GeometryPattern: bool, VaryInstance: bool,
            HasOffset1: bool, HasOffset2: bool, CtrlByNum1: bool, CtrlByNum2: bool,
            FromCentroid1: bool, FromCentroid2: bool, RevOffset1: bool, RevOffset2: bool,
            Offset1: Mm, Offset2: Mm, D2PatternSeedOnly: bool, SyncSubAssemblies: bool,
        } -> ();
        FeatureCircularPattern5 {
            Number: i32, Spacing: Degrees, FlipDirection: bool, DName: String, GeometryPattern: bool,
            EqualSpacing: bool, VaryInstance: bool, SyncSubAssemblies: bool, BDir2: bool, BSymmetric: bool,
            Number2: i32, Spacing2: Degrees, DName2: String, EqualSpacing2: bool,
        } -> ();
        InsertRefPlane {
            FirstConstraint: swRefPlaneReferenceConstraints_e, FirstConstraintAngleOrDistance: f64,
            SecondConstraint: swRefPlaneReferenceConstraints_e, SecondConstraintAngleOrDistance: f64,
            ThirdConstraint: swRefPlaneReferenceConstraints_e, ThirdConstraintAngleOrDistance: f64,
        } -> ();
    }
}
