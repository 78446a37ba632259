//! The values of SolidWorks' enumerations that the adapter uses.

enumerations! {
    swAddComponentConfigOptions_e { swAddComponentConfigOptions_CurrentSelectedConfig = 0 }
    swAddMateError_e {
        swAddMateError_NoError = 1,
        swAddMateError_IncorrectMateType = 2,
        swAddMateError_IncorrectSelections = 4,
    }
    swBodyType_e { swSolidBody = 0 }
    swChamferType_e { swChamferEqualDistance = 16 }
    swComponentSuppressionState_e { swComponentSuppressed = 0 }
    swConstrainedStatus_e {
        swUnderConstrained = 2,
        swFullyConstrained = 3,
        swOverConstrained = 4,
        swNoSolution = 5,
        swInvalidSolution = 6,
    }
    swConstraintType_e {
        swConstraintType_HORIZONTAL = 4,
        swConstraintType_VERTICAL = 5,
        swConstraintType_TANGENT = 6,
        swConstraintType_PARALLEL = 7,
        swConstraintType_PERPENDICULAR = 8,
        swConstraintType_COINCIDENT = 9,
        swConstraintType_CONCENTRIC = 10,
        swConstraintType_SYMMETRIC = 11,
        swConstraintType_ATMIDDLE = 12,
        swConstraintType_SAMELENGTH = 14,
        swConstraintType_FIXED = 17,
        swConstraintType_HORIZPOINTS = 25,
        swConstraintType_VERTPOINTS = 26,
        swConstraintType_COLINEAR = 27,
    }
    swCreateSectionViewAtOptions_e { swCreateSectionView_NotAligned = 1 }
    swCurveTypes_e { LINE_TYPE = 3001, CIRCLE_TYPE = 3002, ELLIPSE_TYPE = 3003 }
    swCustomInfoAddResult_e { swCustomInfoAddResult_AddedOrChanged = 0 }
    swCustomInfoType_e { swCustomInfoText = 30 }
    swCustomPropertyAddOption_e { swCustomPropertyDeleteAndAdd = 1 }
    swDeleteSelectionOptions_e { swDelete_Children = 1 }
    swDimensionParamType_e {
        swDimensionParamTypeDoubleAngular = 1,
        swDimensionParamTypeInteger = 2,
    }
    swDimensionPrecisionSettings_e { swDoNotChangePrecisionSetting = -1 }
    swDisplayMode_e { swHIDDEN_GREYED = 1, swHIDDEN = 2 }
    swDocumentTypes_e { swDocPART = 1, swDocASSEMBLY = 2, swDocDRAWING = 3 }
    swDrawingViewTypes_e { swDrawingSectionView = 2 }
    swDwgPaperSizes_e {
        swDwgPaperAsize = 0,
        swDwgPaperBsize = 2,
        swDwgPaperA4size = 6,
        swDwgPaperA3size = 8,
        swDwgPaperA2size = 9,
        swDwgPaperA1size = 10,
        swDwgPaperA0size = 11,
    }
    swEndConditions_e { swEndCondBlind = 0, swEndCondThroughAll = 1, swEndCondMidPlane = 6 }
    swFeatureChamferOption_e { swFeatureChamferTangentPropagation = 4 }
    swFeatureError_e { swFeatureErrorNone = 0 }
    swFeatureFilletOptions_e { swFeatureFilletPropagate = 1, swFeatureFilletUniformRadius = 2 }
    swFeatureFilletType_e { swFeatureFilletType_Simple = 0 }
    swFeatureScope_e { swFeatureScope_AllBodies = 0 }
    swFeatureSuppressionAction_e {
        swSuppressFeature = 0,
        swUnSuppressFeature = 1,
        swUnSuppressDependent = 2,
    }
    swFileLoadError_e {
        swFileNotFoundError = 2,
        swInvalidFileTypeError = 1024,
        swFutureVersion = 8192,
        swFileWithSameTitleAlreadyOpen = 65536,
    }
    swFileSaveError_e {
        swReadOnlySaveError = 2,
        swFileNameContainsAtSign = 8,
        swFileLockError = 16,
        swFileSaveAsNameExceedsMaxPathLength = 2048,
        swFileSaveRequiresSavingReferences = 8192,
    }
    swInConfigurationOpts_e { swThisConfiguration = 1 }
    swLengthUnit_e { swMM = 0 }
    swMacroMethods_e { swMethodsWithoutArguments = 1 }
    swMateAlign_e { swMateAlignALIGNED = 0, swMateAlignANTI_ALIGNED = 1, swMateAlignCLOSEST = 2 }
    swMateType_e {
        swMateCOINCIDENT = 0,
        swMateCONCENTRIC = 1,
        swMatePERPENDICULAR = 2,
        swMatePARALLEL = 3,
        swMateDISTANCE = 5,
        swMateANGLE = 6,
    }
    swObjectEquality { swObjectSame = 1 }
    swOpenDocOptions_e { swOpenDocOptions_Silent = 1 }
    swPersistReferencedObjectStates_e { swPersistReferencedObject_Ok = 0 }
    swRebuildOnActivation_e { swDontRebuildActiveDoc = 1 }
    swRefPlaneReferenceConstraints_e {
        swRefPlaneReferenceConstraint_Coincident = 4,
        swRefPlaneReferenceConstraint_Distance = 8,
        swRefPlaneReferenceConstraint_Angle = 16,
        swRefPlaneReferenceConstraint_OptionFlip = 256,
    }
    swRunMacroError_e {
        swRunMacroError_MacrosAreDisabled = 2,
        swRunMacroError_UserInterrupt = 11,
        swRunMacroError_Exception = 12,
    }
    swRunMacroOption_e { swRunMacroUnloadAfterRun = 1 }
    swSaveAsOptions_e { swSaveAsOptions_Silent = 1, swSaveAsOptions_Copy = 2 }
    swSaveAsVersion_e { swSaveAsCurrentVersion = 0 }
    swSetValueInConfiguration_e { swSetValue_InThisConfiguration = 1 }
    swSetValueReturnStatus_e { swSetValue_Successful = 0, swSetValue_DrivenDimension = 3 }
    swSketchSegments_e {
        swSketchLINE = 0,
        swSketchARC = 1,
        swSketchELLIPSE = 2,
        swSketchSPLINE = 3,
    }
    swStandardViews_e {
        swFrontView = 1,
        swBackView = 2,
        swLeftView = 3,
        swRightView = 4,
        swTopView = 5,
        swBottomView = 6,
        swIsometricView = 7,
    }
    swStartConditions_e { swStartSketchPlane = 0 }
    swSTLQuality_e { swSTLQuality_Custom = 3 }
    swSurfaceTypes_e {
        PLANE_TYPE = 4001,
        CYLINDER_TYPE = 4002,
        CONE_TYPE = 4003,
        SPHERE_TYPE = 4004,
        TORUS_TYPE = 4005,
    }
    swTwistControlType_e { swTwistControlFollowPath = 0 }
    swUserPreferenceDoubleValue_e {
        swSTLDeviation = 2,
        swSTLAngleTolerance = 3,
        swMaterialPropertyDensity = 7,
    }
    swUserPreferenceIntegerValue_e { swStepAP = 75, swSTLQuality = 78, swExportStlUnits = 211 }
    swUserPreferenceOption_e { swDetailingNoOptionSpecified = 0 }
    swUserPreferenceStringValue_e {
        swDefaultTemplatePart = 8,
        swDefaultTemplateAssembly = 9,
        swDefaultTemplateDrawing = 10,
    }
    swUserPreferenceToggle_e {
        swInputDimValOnCreate = 10,
        swSTLBinaryFormat = 69,
        swSTLShowInfoOnSave = 70,
        swSTLDontTranslateToPositive = 71,
        swSTLComponentsIntoOneFile = 72,
        swSTLCheckForInterference = 73,
        swShowErrorsEveryRebuild = 77,
        swSketchOverdefiningDimsPromptToSetState = 100,
    }
}
