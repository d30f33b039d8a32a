using UnityEngine;

namespace Stealth
{
    [CreateAssetMenu(menuName = "Stealth/GuardStats")]
    public class GuardStats : ScriptableObject
    {
        [Tooltip("Metres")]
        [SerializeField, Min(0f)] private float sight = 12f;
        [SerializeField] private Color alertColor = new Color32(0xff, 0x40, 0x20, 0xff);

        public float Sight => sight;
        public Color AlertColor => alertColor;
    }
}
